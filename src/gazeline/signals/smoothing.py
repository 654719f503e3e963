"""Steady during a fixation, immediate after a jump."""

import math
from collections import deque
from statistics import median

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen

JUMP_MM = 14.0
NOISE_MULTIPLE = 2.5
MOST_HELD = 600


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
        self._held: deque[tuple[float, complex]] = deque()
        self._sum = 0j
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
        self._sum, self._stray = 0j, None

    def update(self, time_s: float, point: Point) -> Point:
        limit = min(max(self.jump, NOISE_MULTIPLE * median(self._steps)), 4 * self.jump)
        self._steps.append(math.dist(point, self._last or point))
        self._last, self.jumped = point, not self._held
        if self._held and math.dist(point, self._centre()) > limit:
            stray, self._stray = self._stray, (time_s, point)
            if stray is None:
                return self._centre()
            self.reset()
            self.jumped = True
            if math.dist(stray[1], point) < limit:  # otherwise it was caught in flight
                self._hold(*stray)
        self._stray = None
        self._hold(time_s, point)
        if self.jumped:
            self.since_s = self._held[0][0]
        while self._held[0][0] < time_s - self.window_s or len(self._held) > MOST_HELD:
            self._sum -= self._held.popleft()[1]
        return self._centre()

    def _hold(self, time_s: float, point: Point) -> None:
        self._held.append((time_s, complex(*point)))
        self._sum += self._held[-1][1]

    def _centre(self) -> Point:
        centre = self._sum / len(self._held)
        return centre.real, centre.imag
