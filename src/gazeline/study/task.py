"""One trial: a block turns blue, and selecting it turns it green."""

from dataclasses import dataclass

from gazeline.core.points import Point
from gazeline.interact.buttons import button_at
from gazeline.interact.flow import Flow, wait
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button, Marker, Ring, Tone, page
from gazeline.signals.dwell import Dwell
from gazeline.study.plan import MISS_AFTER_S
from gazeline.study.systems import System

GREEN_S = 0.5
STALL_S = 1.5


@dataclass(frozen=True)
class Press:
    time_s: float
    point: Point | None
    block: int | None


def blocks(stage: Stage, grid: int, lit: int = 0, tone: Tone = "blue") -> tuple[Button, ...]:
    boxes = enumerate(stage.whole.grid(grid, grid), 1)
    return tuple(
        Button(key=str(number), box=box, tone=tone if number == lit else "grey")
        for number, box in boxes
    )


def trial(
    stage: Stage, system: System, grid: int, block: int, by_dwell: bool
) -> Flow[tuple[float | None, list[Press]]]:
    """The selection time, or None for a miss, and every press. A stalled camera restarts it."""
    buttons = blocks(stage, grid, block)
    marker: Point | None = None
    presses: list[Press] = []
    dwell = Dwell[int](stage.settings.dwell_s)
    moment = yield page().plus(*blocks(stage, grid))
    start_s = last_s = moment.time_s
    while True:
        ring = Ring(marker, dwell.progress) if marker and by_dwell else None
        moment = yield page().plus(*buttons, ring, Marker(marker) if marker else None)
        if moment.time_s - last_s > STALL_S:
            start_s, presses = moment.time_s, []
        last_s = moment.time_s
        time_s = round(moment.time_s - start_s, 4)
        if time_s >= MISS_AFTER_S:
            return None, presses
        if point := system.marker(moment):
            marker = stage.held_to_screen(point)
        under = button_at(buttons, marker)
        number = int(under.key) if under else None
        dwelt = by_dwell and dwell.update(moment.time_s, number if point else None)
        if (moment.pressed or moment.clicked or dwelt) and time_s > 0:
            presses.append(Press(time_s, marker, number))
            if number == block:
                return time_s, presses


def show_success(stage: Stage, grid: int, block: int) -> Flow[object]:
    return wait(page().plus(*blocks(stage, grid, block, "green")), GREEN_S)
