"""Ways back for someone whose gaze is too far off to reach anything."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from gazeline.core.points import Point
from gazeline.interact.calibrating import calibrate, recentre
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Target, View
from gazeline.signals.steadiness import Stay

FAILURES_BEFORE_CALIBRATING = 2
STARE_S, LONGEST_STARE_S = 3.0, 9.0
FARTHEST_OFF_MM = 140.0
MISSES, MISSES_WITHIN_S = 2, 12.0
DOTS = [(0.3, 0.25), (0.72, 0.75), (0.28, 0.78)]
HOP_SCATTERS, MOST_HOP_MISS_MM = 4.2, 70.0
"""A hop has the errors of two looks."""
OFFER = "Gaze off? Follow this dot"


class Recovery:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._failures = stage, 0
        self._stare_s = STARE_S
        self._offered_to: int | None = None
        self._missed_s: deque[float] = deque(maxlen=MISSES)

    def note_miss(self, time_s: float) -> None:
        """The eyes seemed to try for something, and fell well short."""
        self._missed_s.append(time_s)

    def note_success(self) -> None:
        self._missed_s.clear()
        self._stare_s = STARE_S

    def is_needed(self, moment: Moment, wanted: Point, patience: float = 1) -> bool:
        """After repeated misses, or a stare that could be meant for the `wanted` place."""
        stay, pace = moment.stay, self._stage.settings.pace
        if stay is None or stay.number == self._offered_to:
            return False
        missed_s = self._missed_s
        keeps_missing = (
            len(missed_s) == MISSES and missed_s[-1] - missed_s[0] < MISSES_WITHIN_S * pace
        )
        is_near = math.dist(stay.point, wanted) < self._stage.px(FARTHEST_OFF_MM)
        return keeps_missing or (is_near and stay.for_s >= patience * self._stare_s * pace)

    def offer(self, moment: Moment) -> Flow[bool]:
        """A dot hops over the desktop. Only the gaze's own hops count, so no offset matters."""
        self._missed_s.clear()
        self._offered_to = moment.stay.number if moment.stay else None
        came_from, left = None, moment.stay
        for dot in map(self._stage.at, DOTS):
            left = yield from self._hop(came_from, dot, left)
            if left is None:
                # Someone who ignores it is probably watching something.
                self._stare_s = min(self._stare_s + STARE_S / 2, LONGEST_STARE_S)
                return False
            came_from = dot
        self.note_success()
        return True

    def _hop(self, came_from: Point | None, dot: Point, left: Stay | None) -> Flow[Stay | None]:
        stage, settings = self._stage, self._stage.settings
        limit = stage.px(min(HOP_SCATTERS * stage.drift.scatter_mm, MOST_HOP_MISS_MM))
        target = Target(dot, caption=OFFER)
        moment = yield View(target)
        # The first one has to be noticed, and its words read.
        end_s = moment.time_s + settings.reaction_s * (2 if came_from else 4)
        while left and moment.time_s < end_s:
            stay, progress = moment.stay, 0.0
            if stay and stay.number != left.number:
                if came_from:
                    hop = np.subtract(stay.point, left.point)
                    is_there = math.dist(hop, np.subtract(dot, came_from)) < limit
                else:
                    is_there = math.dist(stay.point, dot) < stage.px(FARTHEST_OFF_MM)
                progress = is_there * stay.for_s / (2 * settings.short_dwell_s)
                if progress >= 1:
                    return stay
                if not is_there and stay.for_s >= settings.short_dwell_s:
                    return None
            moment = yield View(replace(target, progress=progress))
        return None

    def recentre(self) -> Flow[None]:
        """When no shift will mend it, the menu may be out of reach too, so this needs no menu."""
        is_mended = yield from recentre(self._stage)
        self._failures = 0 if is_mended else self._failures + 1
        if self._failures == FAILURES_BEFORE_CALIBRATING:
            yield from self.recalibrate()

    def recalibrate(self) -> Flow[None]:
        self._failures = 0
        yield from calibrate(self._stage)
