"""Live tracking that rests when there is nothing to do."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2

from gazeline.picture import Picture
from gazeline.sample import Sample
from gazeline.sources.frame import Frame
from gazeline.sources.live import LiveSource
from gazeline.tracker import Tracker

ABSENT_S = 2.0
SEARCH_EVERY_S = 0.5


@dataclass(frozen=True)
class Tick:
    sample: Sample
    picture: Picture | None = None
    repeated: bool = False
    """The very same pixels as the frame before, as from a frozen camera."""


class LiveTracking:
    def __init__(self, tracker: Tracker, source: LiveSource) -> None:
        cv2.setNumThreads(1)
        self.tracker, self.source = tracker, source
        self.interval_s = 0.0
        """Set it to look at frames only this often."""
        self._looked_s = -math.inf
        self._face_s: float | None = None
        self._last: Picture | None = None

    def __iter__(self) -> Iterator[Tick | str]:
        """A tick for each frame, or the reason why there is none."""
        for frame in self.source:
            if item := frame if isinstance(frame, str) else self.step(frame):
                yield item

    def step(self, frame: Frame) -> Tick | None:
        assert frame.picture and frame.time_s is not None
        if self._face_s is None:
            self._face_s = frame.time_s
        absent = frame.time_s - self._face_s > ABSENT_S
        interval_s = SEARCH_EVERY_S if absent else self.interval_s
        self.source.rest(interval_s)
        if frame.time_s - self._looked_s < 0.9 * interval_s:
            return (
                Tick(self.tracker.estimate(None, frame.time_s), frame.picture) if absent else None
            )
        self._looked_s = frame.time_s
        sample = self.tracker.process(frame.picture, frame.time_s)
        if sample.status != "no_face":
            self._face_s = frame.time_s
        repeated = bool(self._last and frame.picture.repeats(self._last))
        self._last = frame.picture
        return Tick(sample, frame.picture, repeated)
