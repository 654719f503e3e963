"""The menu's tab, the glances that open it, and its pages of large buttons."""

from collections.abc import Sequence
from dataclasses import dataclass

from gazeline.interact.buttons import choose
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, Target, View, page
from gazeline.signals.dwell import Dwell

KEYS = [(0.15, 0.2), (0.45, 0.85), (0.5, 0.15), (0.125, 0.83)]
KEY_REACH_MM = 40.0
GLANCE_S, WRONG_GLANCE_S = 0.3, 1.0
PAGE_PATIENCE_S = 20.0


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str
    label: str
    detail: str = ""
    is_on: bool = False


def tab(stage: Stage, label: str, icon: str, generous: bool = True) -> Button:
    """At the screen's edge. Unless clicks are aimed near it, it takes gaze from well around."""
    size, (width, height) = stage.settings.size, stage.screen.size_px
    x = width if stage.settings.tab_side == "right" else 0
    wide, high = stage.px(22 * size), stage.px(34 * size)
    box = Box(x - wide if x else 0, (height - high) / 2, wide, high)
    reach = Box.around(
        (x, height / 2),
        2 * wide + stage.px(36 if generous else 12),
        high + stage.px(36 if generous else 16),
    )
    return Button(key="tab", box=box, label=label, icon=icon, reach=reach)


def unlock(stage: Stage, count: int) -> Flow[bool]:
    """Dots to glance at in turn, so that merely looking around never reaches a click."""
    for key in map(stage.at, KEYS[-count:]):
        near = Box.around(key, *[2 * stage.px(KEY_REACH_MM)] * 2)
        dwell = Dwell[bool](GLANCE_S)
        moment = yield View(Target(key))
        start_s = moment.time_s
        while True:
            is_on_it = moment.point is not None and near.holds(moment.point)
            if dwell.update(moment.time_s, True if is_on_it else None):
                break
            if moment.time_s - start_s > WRONG_GLANCE_S + (1.5 if dwell.progress else 0.3):
                return False
            moment = yield View(Target(key, dwell.progress))
    stage.signal()
    return True


def buttons_of(stage: Stage, cells: Sequence[Cell]) -> list[Button]:
    return [
        Button(
            key=cell.key,
            box=box,
            label=cell.label,
            detail=cell.detail,
            icon=cell.key,
            tone="on" if cell.is_on else "plain",
        )
        for cell, box in zip(cells, stage.whole.grid(4, 3), strict=False)
    ]


def choose_cell(stage: Stage, cells: Sequence[Cell], spent: str | None = None) -> Flow[str | None]:
    return choose(stage, page(), buttons_of(stage, cells), PAGE_PATIENCE_S, spent)
