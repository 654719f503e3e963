"""How long the gaze has stayed in one place, as it happens."""

import math
from dataclasses import dataclass

from gazeline.core.points import Point

LONGEST_BLINK_S = 0.6


@dataclass(frozen=True, kw_only=True)
class Stay:
    """The gaze in one place."""

    number: int
    """It changes when the gaze moves on."""
    point: Point
    for_s: float
    hop: float
    """How far the gaze came."""


class Steadiness:
    """A blink holds a stay's time; a longer absence starts it again, but is no move."""

    def __init__(self, radius: float) -> None:
        self._radius, self._number, self._hop = radius, 0, 0.0
        self._start: Point | None = None
        self._seen_s, self._for_s, self._was_seen = -math.inf, 0.0, False

    def update(self, time_s: float, point: Point | None) -> Stay | None:
        was_seen, self._was_seen = self._was_seen, point is not None
        if point is None:
            return None
        gap_s, self._seen_s = time_s - self._seen_s, time_s
        if self._start is None or math.dist(point, self._start) > self._radius:
            self._hop = math.dist(point, self._start or point)
            self._start, self._number, self._for_s = point, self._number + 1, 0.0
        elif gap_s > LONGEST_BLINK_S:
            self._for_s = 0.0
        elif was_seen:
            self._for_s += gap_s
        return Stay(number=self._number, point=point, for_s=self._for_s, hop=self._hop)
