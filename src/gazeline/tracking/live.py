"""Live tracking that rests when there is nothing to do."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2

from gazeline.core.picture import Picture
from gazeline.sources.frame import Frame
from gazeline.sources.live import LiveSource, Outage
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker

ABSENT_S = 2.0
SEARCH_EVERY_S = 0.25


class LiveTracking:
    def __init__(self, tracker: Tracker, source: LiveSource) -> None:
        cv2.setNumThreads(1)
        self.tracker, self.source = tracker, source
        self.interval_s = 0.0
        """Set it to look at frames only this often."""
        self._looked_s = -math.inf
        self._face_s: float | None = None
        self._last: Picture | None = None

    def __iter__(self) -> Iterator[Tick | Outage]:
        """A tick for each frame that is looked at, or the reason why none come."""
        for frame in self.source:
            if isinstance(frame, Outage):
                yield frame
            elif tick := self.step(frame):
                yield tick

    def step(self, frame: Frame) -> Tick | None:
        assert frame.picture and frame.time_s is not None
        if self._face_s is None:
            self._face_s = frame.time_s
        is_absent = frame.time_s - self._face_s > ABSENT_S
        interval_s = SEARCH_EVERY_S if is_absent else self.interval_s
        self.source.rest(0.9 * interval_s)
        if frame.time_s - self._looked_s < 0.9 * interval_s:
            return (
                self.tracker.estimate(frame.picture, [], frame.time_s, None) if is_absent else None
            )
        self._looked_s = frame.time_s
        tick = self.tracker.observe(frame.picture, frame.time_s)
        if tick.observations:
            self._face_s = frame.time_s
        is_frozen = bool(self._last and frame.picture.repeats(self._last))
        self._last = frame.picture
        return replace(tick, is_frozen=is_frozen)
