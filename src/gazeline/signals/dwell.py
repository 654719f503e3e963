"""Time spent looking at one thing, tolerant of jitter and blinks."""

import operator
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
GRACE_S = 0.3


class Dwell(Generic[T]):
    """Only time between two samples on the thing counts, so nothing accrues unseen.

    A short absence holds the progress; a longer one starts again. `grace_s` is that limit
    while nothing is seen. Once it has fired, the gaze must settle elsewhere before the same thing
    can fire again.
    """

    def __init__(
        self,
        duration_s: float,
        same: Callable[[T, T], bool] = operator.eq,
        spent: T | None = None,
        grace_s: float = GRACE_S,
    ) -> None:
        self.duration_s, self._same, self._grace_s = duration_s, same, grace_s
        self.thing, self._spent = spent, spent is not None
        self._held_s = 0.0
        self._seen_s: float | None = None
        self._away_since_s: float | None = None

    @property
    def progress(self) -> float:
        return 0.0 if self._spent else min(self._held_s / self.duration_s, 1.0)

    def update(self, time_s: float, thing: T | None) -> bool:
        """True at the moment when the dwell completes."""
        last_s, self._seen_s = self._seen_s, time_s
        if last_s is not None and time_s - last_s > self._grace_s:
            self._held_s, last_s = 0.0, None
        if thing is None or self.thing is None or not self._same(thing, self.thing):
            if self._away_since_s is None:
                self._away_since_s = time_s
            gone = time_s - self._away_since_s >= (self._grace_s if thing is None else GRACE_S)
            if gone:
                self._held_s = 0.0
            has_claim = self.thing is not None and (self._spent or self._held_s > 0.1)
            if thing is not None and (gone or not has_claim):
                self.thing, self._spent, self._held_s, self._away_since_s = thing, False, 0.0, None
            return False
        if self._away_since_s is None and last_s is not None:
            self._held_s += time_s - last_s
        self._away_since_s = None
        fired = not self._spent and self._held_s >= self.duration_s
        self._spent |= fired
        return fired
