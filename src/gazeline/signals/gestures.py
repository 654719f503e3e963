"""What a person can say with their eyelids."""

import math
from enum import Enum, auto

from gazeline.tracking.sample import Sample

DELIBERATE_S = (0.5, 2.5)
PATTERN_BLINKS, PATTERN_GAP_S = 3, 2.0
CLICK_AFTER_S = 0.5
ASLEEP_S = 10.0
FLUTTER_S = 0.1
LONGEST_GAP_S = 0.6


class Gesture(Enum):
    LONG_BLINK = auto()
    PATTERN = auto()
    ASLEEP = auto()


class State(Enum):
    OPEN = auto()
    SHUT = auto()
    """Or only just opened, which may be a flutter."""
    SLEEPING = auto()
    AFTER_LONG_BLINK = auto()
    """It counts once the eyes have stayed open again, in case it begins the pattern."""


class Gestures:
    """Follows one face at a time; another's blinks start afresh."""

    def __init__(self) -> None:
        self.state = State.OPEN
        self.pattern_gap_s = PATTERN_GAP_S
        """The longest wait between the pattern's blinks. With 0, each blink stands alone."""
        self._person: int | None = None
        self._time_s = self._shut_s = self._last_shut_s = -math.inf
        self._slow_blinks = 0

    def update(self, sample: Sample) -> Gesture | None:
        time_s = sample.time_s or 0.0
        step_s, self._time_s = time_s - self._time_s, time_s
        is_seen = sample.status in ("ok", "eyes_closed")
        if step_s > LONGEST_GAP_S or not is_seen or sample.person != self._person:
            self.state, self._slow_blinks = State.OPEN, 0
        self._person = sample.person
        # Only shut lids count: with its edges, a natural blink could seem a long one.
        if sample.status == "eyes_closed" and not sample.lids_moving:
            return self._while_shut(time_s)
        return self._while_open(time_s, step_s)

    @property
    def are_lids_shut(self) -> bool:
        return self.state in (State.SHUT, State.SLEEPING)

    def _while_shut(self, time_s: float) -> Gesture | None:
        if not self.are_lids_shut:
            if time_s - self._last_shut_s > self.pattern_gap_s:
                self._slow_blinks = 0
            self.state, self._shut_s = State.SHUT, time_s
        self._last_shut_s = time_s
        if self.state is State.SHUT and time_s - self._shut_s >= ASLEEP_S:
            self.state = State.SLEEPING
            return Gesture.ASLEEP
        return None

    def _while_open(self, time_s: float, step_s: float) -> Gesture | None:
        open_s = time_s - self._last_shut_s
        if self.are_lids_shut and open_s > FLUTTER_S:
            lasted_s = self._last_shut_s + min(step_s, open_s) - self._shut_s
            is_deliberate = DELIBERATE_S[0] <= lasted_s <= DELIBERATE_S[1]
            self._slow_blinks = self._slow_blinks + 1 if is_deliberate else 0
            self.state = State.AFTER_LONG_BLINK if self._slow_blinks == 1 else State.OPEN
            if self._slow_blinks == PATTERN_BLINKS:
                self._slow_blinks = 0
                return Gesture.PATTERN
        if self.state is State.AFTER_LONG_BLINK and open_s >= CLICK_AFTER_S:
            self.state = State.OPEN
            return Gesture.LONG_BLINK
        return None
