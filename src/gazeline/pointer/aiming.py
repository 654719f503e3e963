"""Picks a point more finely than gaze alone can: by zooming, or by small turns of the head."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gazeline.core.points import Point
from gazeline.interact.buttons import SETTLE_S
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.gate import is_near
from gazeline.interact.stage import Stage
from gazeline.interact.view import Marker, Ring, Tab, View
from gazeline.personal.looks import Glimpse
from gazeline.pointer.zooming import zoom_in
from gazeline.signals.dwell import Dwell

ARMED_FOR_S = 8.0
UNMOVED_REACTIONS = 2.0
"""After so long, a gaze that has not left the last key may mean what lay under it."""
LONGEST_STARE_S, ZOOMS_GIVEN_UP = 5.0, 2
HEAD_MM_PER_DEG = 3.0
HEAD_STILL_MM = 3.0
HEAD_KEEPS_MM = 45.0
HEAD_SMOOTHING_S = 0.1


@dataclass(frozen=True)
class Aimed:
    point: Point
    rough: Moment | None = None
    """The eyes on that point before it was refined."""
    glimpse: Glimpse | None = None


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


class Sights:
    """The point that the user has in their sights, and how far its dwell has come."""

    def __init__(self, stage: Stage, fine: str, dwell_s: float) -> None:
        self._dwell_s = dwell_s
        self._steering = HeadSteering(stage) if fine == "head" else None
        still = stage.px(HEAD_STILL_MM)
        self._held = Dwell[Point](dwell_s, lambda first, second: math.dist(first, second) <= still)

    def update(self, moment: Moment) -> tuple[Point | None, float]:
        if not self._steering:
            return moment.point, moment.stay.for_s / self._dwell_s if moment.stay else 0.0
        point = self._steering.steer(moment)
        fired = self._held.update(moment.time_s, point)
        return point, 1.0 if fired else self._held.progress


def aim(
    stage: Stage, armed: Tab, fine: bool = True, stops_at_tab: bool = False
) -> Flow[Aimed | None]:
    """None if it is cancelled or left alone. The pointer stays put, so open menus do too.

    With `stops_at_tab`, it waits for as long as it takes. A gaze that is too far off to find
    the tab still ends it, by staring or by not following the zoom.
    """
    settings = stage.settings
    how = settings.fine if fine else "off"
    is_quick = how == "zoom" and not stops_at_tab
    sights = Sights(stage, how, settings.short_dwell_s if is_quick else settings.dwell_s)
    by_dwell = settings.trigger == "dwell"
    is_hasty = by_dwell and how != "head"
    leaving = Dwell[bool](settings.dwell_s)
    moment = yield View(armed)
    start_s, first, given_up = moment.time_s, moment.stay, 0
    while stops_at_tab or moment.time_s - start_s < ARMED_FOR_S * settings.pace:
        point, progress = sights.update(moment)
        first = first or moment.stay
        has_moved = bool(first and moment.stay and moment.stay.number != first.number)
        has_waited = moment.time_s - start_s > UNMOVED_REACTIONS * settings.reaction_s
        if not by_dwell or not (has_moved or (is_quick and has_waited)):
            progress = 0.0
        is_leaving = stops_at_tab and is_near(stage, armed.box.centre, moment, reaches=1.5)
        if leaving.update(moment.time_s, True if is_leaving and has_moved else None):
            return None
        if moment.stay and moment.stay.for_s > LONGEST_STARE_S * settings.pace and is_hasty:
            return None
        if point and not is_leaving and (moment.pressed or progress >= 1):
            picked = yield from refine(stage, moment, point, how)
            given_up += 1
            if picked or not stops_at_tab or given_up == ZOOMS_GIVEN_UP:
                return picked
            moment, first = (yield View(armed)), None
            continue
        ring = Ring(point, progress) if point and progress and not is_quick else None
        marker = Marker(point) if point and how == "head" else None
        shown = replace(armed, progress=leaving.progress)
        moment = yield View(shown) if is_leaving else View(shown, ring, marker)
    return None


def refine(stage: Stage, moment: Moment, point: Point, how: str) -> Flow[Aimed | None]:
    if how == "off":
        return Aimed(point)
    refined = point if how == "head" else (yield from zoom_in(stage, point, moment.time_s))
    if refined is None:
        return None
    if stage.settings.trigger == "blink":  # the eyes have moved since
        return Aimed(refined)
    return Aimed(refined, moment, moment.tick.glimpse() if stage.settings.learn else None)
