"""Steady during a fixation, immediate after a jump."""

import math
from collections import deque
from statistics import median

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen

JUMP_MM = 14.0
NOISE_MULTIPLE = 2.5


def mean(points: list[Point]) -> Point:
    return sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points)


class Smoother:
    """Averages the present fixation. Two samples in a row away from it start the next one.

    One stray sample is ignored. `jump` is the least distance that counts as away; on a noisy
    camera it grows with the noise.
    """

    def __init__(self, jump: float, window_s: float = 0.5) -> None:
        self.jump, self.window_s = jump, window_s
        self.jumped = False
        """Whether the last update began a new fixation."""
        self.since_s = 0.0
        """When the present fixation began."""
        self._held: deque[tuple[float, Point]] = deque(maxlen=600)
        self._stray: tuple[float, Point] | None = None
        self._steps: deque[float] = deque([0.0] * 3, maxlen=31)
        self._last: Point | None = None

    @classmethod
    def on(cls, screen: Screen) -> "Smoother":
        """For points in this screen's pixels."""
        return cls(JUMP_MM * float(screen.px_per_mm[0]))

    @property
    def in_doubt(self) -> bool:
        return self._stray is not None

    def reset(self) -> None:
        self._held.clear()
        self._stray = None

    def update(self, time_s: float, point: Point) -> Point:
        limit = min(max(self.jump, NOISE_MULTIPLE * median(self._steps)), 4 * self.jump)
        self._steps.append(math.dist(point, self._last or point))
        self._last, self.jumped = point, not self._held
        if self._held and math.dist(point, self._centre()) > limit:
            stray, self._stray = self._stray, (time_s, point)
            if stray is None:
                return self._centre()
            self._held.clear()
            self.jumped = True
            if math.dist(stray[1], point) < limit:  # otherwise it was caught in flight
                self._held.append(stray)
        self._stray = None
        self._held.append((time_s, point))
        if self.jumped:
            self.since_s = self._held[0][0]
        while self._held[0][0] < time_s - self.window_s:
            self._held.popleft()
        return self._centre()

    def _centre(self) -> Point:
        return mean([point for _, point in self._held])
