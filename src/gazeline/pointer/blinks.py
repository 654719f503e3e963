"""What a person can say with their eyelids."""

from typing import Literal

from gazeline.sample import Status

Signal = Literal["long blink", "pattern", "asleep"]
DELIBERATE_S = (0.5, 2.5)
PATTERN_BLINKS, PATTERN_GAP_S = 3, 2.0
CLICK_AFTER_S = 0.5
ASLEEP_S = 10.0
FLUTTER_S = 0.1
LONGEST_GAP_S = 0.6


class Blinks:
    """A long blink counts once the eyes have stayed open again, in case it begins the pattern."""

    def __init__(self) -> None:
        self._closed_s: float | None = None
        self._last_closed_s = self._time_s = 0.0
        self._count, self._click_due, self._slept = 0, False, False

    @property
    def lids_moving(self) -> bool:
        """The eyes are closed, or have only just opened."""
        return self._closed_s is not None

    @property
    def busy(self) -> bool:
        return self.lids_moving or self._click_due

    def update(self, time_s: float, status: Status) -> Signal | None:
        gap_s, self._time_s = time_s - self._time_s, time_s
        if gap_s > LONGEST_GAP_S or status not in ("ok", "eyes_closed"):
            self._closed_s, self._count, self._click_due = None, 0, False
        if status == "eyes_closed":
            if self._closed_s is None:
                self._count *= time_s - self._last_closed_s <= PATTERN_GAP_S
                self._closed_s, self._click_due, self._slept = time_s, False, False
            self._last_closed_s = time_s
            if time_s - self._closed_s >= ASLEEP_S and not self._slept:
                self._slept = True
                return "asleep"
            return None
        open_s = time_s - self._last_closed_s
        if self._closed_s is not None and open_s > FLUTTER_S:
            closed_s = self._last_closed_s + min(gap_s, open_s) - self._closed_s
            self._count = (self._count + 1) * (DELIBERATE_S[0] <= closed_s <= DELIBERATE_S[1])
            self._closed_s, self._click_due = None, self._count == 1
            if self._count == PATTERN_BLINKS:
                self._count = 0
                return "pattern"
        if self._click_due and open_s >= CLICK_AFTER_S:
            self._click_due = False
            return "long blink"
        return None
