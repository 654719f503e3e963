"""Eyes that swing widely to and fro: a signal that needs neither a calibration nor the lids."""

import math
from collections import deque

from gazeline.face.track import USER
from gazeline.signals.trust import doubt_about
from gazeline.tracking.sample import Sample

Angles = tuple[float, float]
SWING_RAD = math.radians(13)
SWINGS, WITHIN_S = 8, 4.5
"""Typing also swings the eyes, but more slowly."""
MOST_SLANT = 0.7
LONGEST_MOVE_S = 0.3
"""A reader's eyes also cross the screen, but more slowly."""
SHORTEST_HOLD_S = 0.13
"""A quicker return is a glitch of the tracking."""


class Swings:
    """Along one axis."""

    def __init__(self, axis: int) -> None:
        self._axis = axis
        self.times_s: deque[float] = deque(maxlen=SWINGS)
        self._recent: deque[tuple[float, Angles]] = deque()
        self._direction = 0

    def _is_swing(self, was_rad: Angles, gaze_rad: Angles, direction: int) -> bool:
        along, across = (gaze_rad[n] - was_rad[n] for n in (self._axis, 1 - self._axis))
        return direction * along >= max(SWING_RAD, abs(across) / MOST_SLANT)

    def update(self, time_s: float, gaze_rad: Angles) -> None:
        while len(self._recent) > 1 and self._recent[0][0] < time_s - LONGEST_MOVE_S:
            self._recent.popleft()
        for direction in {1, -1} - {self._direction}:
            if any(self._is_swing(was, gaze_rad, direction) for _, was in self._recent):
                if self.times_s and time_s - self.times_s[-1] < SHORTEST_HOLD_S:
                    self.times_s.pop()
                else:
                    self.times_s.append(time_s)
                self._direction = direction
                self._recent.clear()
        self._recent.append((time_s, gaze_rad))

    def count_since(self, since_s: float) -> int:
        return sum(time_s >= since_s for time_s in self.times_s)


class Swinging:
    """Left and right, or up and down. Any face counts, since the user may be unrecognised."""

    def __init__(self) -> None:
        self._axes = Swings(0), Swings(1)
        self.count = 0
        """How many swings there have lately been."""

    def update(self, sample: Sample, pace: float = 1.0) -> bool:
        time_s = sample.time_s or 0.0
        if sample.gaze_rad and doubt_about(sample, sample.person or USER) is None:
            for axis in self._axes:
                axis.update(time_s, sample.gaze_rad)
        self.count = max(axis.count_since(time_s - WITHIN_S * pace) for axis in self._axes)
        if self.count < SWINGS:
            return False
        self._axes = Swings(0), Swings(1)
        return True
