"""Picks a point more finely than gaze alone can: by zooming, or by small turns of the head."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse
from gazeline.interact.buttons import SETTLE_S, Buttons
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, Box, Button, Ring, View, Zoom
from gazeline.personal.looks import Glimpse
from gazeline.signals.dwell import Dwell

DWELL_RADIUS_MM = 18.0
ZOOM_HOLDS_MM = 40.0
"""Each zoom shows at least this far around the gaze, which is past nearly all of its errors."""
TOTAL_ZOOM = 9.0
ZOOM_PATIENCE_S = 8.0
HEAD_MM_PER_DEG = 3.0
HEAD_STILL_MM = 3.0
HEAD_KEEPS_MM = 45.0
HEAD_SMOOTHING_S = 0.1


@dataclass(frozen=True)
class Aimed:
    point: Point
    glimpse: Glimpse | None = None
    """The eyes on that point before it was refined: a look that the profile can learn from."""


class HeadSteering:
    """Gaze makes the jumps. Near where it landed, only the head moves the point."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._anchor: Point | None = None
        self._head = self._start = np.zeros(2)
        self._time_s = self._landed_s = 0.0

    def steer(self, moment: Moment) -> Point | None:
        if not (moment.point and moment.tick.sample.head_rad):
            return None
        pitch, yaw, _ = moment.tick.sample.head_rad
        kept = math.exp(-(moment.time_s - self._time_s) / HEAD_SMOOTHING_S) if self._anchor else 0
        self._head = kept * self._head + (1 - kept) * np.degrees([yaw, -pitch])
        self._time_s = moment.time_s
        reach = self._stage.px(HEAD_KEEPS_MM)
        if self._anchor is None or math.dist(self._anchor, moment.point) > reach:
            self._landed_s = moment.time_s
        is_settling = moment.time_s - self._landed_s < SETTLE_S  # the head follows a jump
        if self._anchor is None or is_settling:
            self._anchor, self._start = moment.point, self._head
        x, y = self._anchor + self._stage.px(HEAD_MM_PER_DEG) * (self._head - self._start)
        return self._stage.held_to_screen((float(x), float(y)))


def dwell_within(
    stage: Stage, radius_mm: float, duration_s: float, spent: Point | None = None
) -> Dwell[Point]:
    radius = stage.px(radius_mm)
    return Dwell(duration_s, lambda first, second: math.dist(first, second) <= radius, spent)


def zoom_steps(stage: Stage) -> list[float]:
    """The magnification after each step; a larger screen needs fewer."""
    most = max(1.7, min(stage.screen.size_mm) / (2 * ZOOM_HOLDS_MM))
    count = math.ceil(math.log(TOTAL_ZOOM) / math.log(most))
    total = min(most**count, 1.3 * TOTAL_ZOOM)
    return [total ** (step / count) for step in range(1, count + 1)]


def zoom_in(stage: Stage, point: Point) -> Flow[Point | None]:
    """None if it is cancelled, or left alone."""
    middle, by_dwell = stage.whole.centre, stage.settings.trigger == "dwell"
    cancel = Button(key="cancel", box=Box(0, 0, stage.px(42), stage.px(28)), label="Cancel")
    for factor in zoom_steps(stage):
        zoom = Zoom(point, factor)
        buttons = Buttons([cancel], stage.settings.dwell_s)
        dwell = dwell_within(stage, DWELL_RADIUS_MM, 0.7 * stage.settings.dwell_s)
        moment = yield View(zoom, cancel)
        start_s = moment.time_s
        while True:
            waited_s = moment.time_s - start_s
            if waited_s > ZOOM_PATIENCE_S or (waited_s > SETTLE_S and buttons.update(moment)):
                return None
            looked = moment.point if waited_s > SETTLE_S and not buttons.under else None
            fired = dwell.update(moment.time_s, looked)
            if looked and (moment.pressed or (fired and by_dwell)):
                break
            ring = Ring(looked, dwell.progress if by_dwell else 0) if looked else None
            moment = yield View(zoom, *buttons.shown, ring)
        x, y = (point[n] + (looked[n] - middle[n]) / factor for n in range(2))
        point = stage.on_screen((x, y)) or point
    return point


def aim(
    stage: Stage,
    mouse: Mouse,
    banner: str,
    buttons: Sequence[Button] = (),
    patience_s: float = math.inf,
    fine: bool = True,
) -> Flow[Aimed | str | None]:
    """Follows the gaze until a point or a button is picked; None if neither is in time."""
    settings = stage.settings
    steering = HeadSteering(stage) if fine and settings.fine == "head" else None
    by_dwell = settings.trigger == "dwell"
    menu = Buttons(buttons, settings.dwell_s)
    words = Banner(banner) if banner else None
    moment = yield View(*buttons, words)
    start_s, rested, has_left = moment.time_s, moment.point, False
    dwell = dwell_within(stage, HEAD_STILL_MM if steering else DWELL_RADIUS_MM, settings.dwell_s)
    while moment.time_s - start_s < patience_s:
        if key := menu.update(moment):
            return key
        point = steering.steer(moment) if steering else moment.point
        if point:
            mouse.move(point)
        # The gaze must first leave the place of the last choice, or resting there would click.
        if moment.point:
            rested = rested or moment.point
            has_left |= math.dist(rested, moment.point) > stage.px(DWELL_RADIUS_MM)
        free = point if has_left and not menu.under else None
        fired = dwell.update(moment.time_s, free)
        if point and (moment.pressed or (fired and by_dwell)):
            picked = yield from refine(stage, moment, point, fine)
            if picked:
                return picked
            moment = yield View(words)
            start_s, rested, has_left = moment.time_s, None, False
        ring = Ring(free, dwell.progress) if free and by_dwell and dwell.progress else None
        moment = yield View(*menu.shown, ring, words)
    return None


def refine(stage: Stage, moment: Moment, point: Point, fine: bool = True) -> Flow[Aimed | None]:
    if not fine or stage.settings.fine == "off":
        return Aimed(point)
    glimpse = moment.tick.glimpse() if stage.settings.trigger != "blink" else None
    if stage.settings.fine == "head":
        return Aimed(point, glimpse)
    refined = yield from zoom_in(stage, point)
    return Aimed(refined, glimpse) if refined else None
