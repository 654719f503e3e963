"""Tells a blink from a look downward, by comparing the lids with their own recent past.

Both begin with falling lids, which drag the estimated gaze down. In a look the lids then stay
where they are. In a blink they cover the iris, or come straight back.
"""

import math
from collections import deque
from dataclasses import dataclass
from statistics import fmean, median
from typing import Literal

import numpy as np

from gazeline.tracking.eyelids import CLOSURE_RISE, WIDE_GAP, Eyelids

Phase = Literal["steady", "falling", "blinking", "shut", "hidden"]
"""Falling lids may be a look's or a blink's. Blinking ones are on their way down or up."""

RECENT_S, LONGEST_GAP_S = 0.3, 0.5
FALL, DIP = 0.05, 0.12
"""Shares of the recent gap: a fall is watched, and a dip that comes straight back was a blink."""
NOISE_MULTIPLE, STEPS_TO_KNOW_NOISE = 3, 10
HINT_OF_CLOSURE = 0.015
"""Without even this, a dip is a glance downward."""
DRAGGED_RAD = math.radians(3)
"""Beside a blink, a gaze that is this much too low is still the lids' doing."""
LOOK_SETTLES_S, HALF_CLOSED_SETTLES_S, LONGEST_MOVE_S = 0.12, 0.3, 0.6
COVER_MOVES_S = 0.3
"""A cover that comes or goes can pass for lids for so long."""
SMALLEST_GAP = 0.05
NEITHER = np.zeros(2, bool)


@dataclass(frozen=True)
class Level:
    """One eye in one frame."""

    time_s: float
    gap: float
    closure: float
    pitch_rad: float


@dataclass(frozen=True)
class Change:
    """Both eyes in one frame, against their recent levels."""

    time_s: float
    gap_share: float
    closure_rise: float
    pitch_fall_rad: float

    @property
    def is_plunge(self) -> bool:
        """On a poor camera, a blink may show more in the gaze than in the gap."""
        return self.gap_share < 1 - FALL and self.pitch_fall_rad > 2 * DRAGGED_RAD


def change_from(recent: deque[Level], now: Level) -> tuple[float, float, float]:
    return (
        now.gap / median([old.gap for old in recent]),
        now.closure - median([old.closure for old in recent]),
        median([old.pitch_rad for old in recent]) - now.pitch_rad,
    )


def levels_of(time_s: float, lids: Eyelids) -> dict[int, Level]:
    """For each open eye. One that winks or is being covered says nothing of a blink."""
    rows = zip(lids.gap.tolist(), lids.closure.tolist(), lids.pitch_rad.tolist(), strict=True)
    return {
        eye: Level(time_s, max(gap, SMALLEST_GAP), closure, pitch_rad)
        for eye, (gap, closure, pitch_rad) in enumerate(rows)
        if lids.is_open[eye]
    }


class BlinkWatch:
    """Follows one person's lids, and never waits for a later frame."""

    def __init__(self) -> None:
        self._phase: Phase = "steady"
        self._time_s = self._hidden_s = self._not_shut_s = -math.inf
        self._followed = NEITHER
        """The eyes that were open when the lids were last steady."""
        self._recent: list[deque[Level]] = [deque(maxlen=60), deque(maxlen=60)]
        """Each eye's levels while it was open and steady."""
        self._move: deque[Change] = deque(maxlen=240)
        """Since the lids began to move, or were last shut."""
        self._last_gap: float | None = None
        self._steps: deque[float] = deque([0.0], maxlen=31)

    def update(self, time_s: float | None, lids: Eyelids) -> Phase:
        """A still, which has no time, is judged by itself."""
        if time_s is None:
            return "steady" if lids.is_open.any() else lids.without_gaze(NEITHER)
        if not 0 < time_s - self._time_s <= LONGEST_GAP_S:
            self._start_afresh()
        self._time_s = time_s
        phase = self._with_open_eye(lids) if lids.is_open.any() else self._without_open_eye(lids)
        if phase == "hidden":
            self._hidden_s = time_s
        if phase != "shut":
            self._not_shut_s = time_s
        is_uncovering = 0 <= time_s - self._hidden_s < COVER_MOVES_S
        return "hidden" if is_uncovering and phase in ("blinking", "shut") else phase

    def _with_open_eye(self, lids: Eyelids) -> Phase:
        levels = levels_of(self._time_s, lids)
        self._follow(self._change(self._time_s, levels))
        self._measure_noise(fmean([level.gap for level in levels.values()]))
        if self._phase == "steady":
            self._remember(levels, lids)
        return self._phase

    def _without_open_eye(self, lids: Eyelids) -> Phase:
        self._last_gap = None
        # Until a closure has lasted, every eye that was open before it must agree.
        is_new = self._time_s - self._not_shut_s < COVER_MOVES_S
        phase = lids.without_gaze(self._followed if is_new else NEITHER)
        if phase == "hidden":
            self._start_afresh()
        else:
            self._phase = "blinking"
            self._move.clear()
        return phase

    def _change(self, time_s: float, levels: dict[int, Level]) -> Change:
        if known := [eye for eye in levels if self._recent[eye]]:
            each = [change_from(self._recent[eye], levels[eye]) for eye in known]
            return Change(time_s, *(fmean(values) for values in zip(*each, strict=True)))
        widest = max(levels.values(), key=lambda level: level.gap)
        if self._phase == "steady":
            return Change(time_s, 1, widest.closure, 0)
        # Lids that were never seen open are not back until they have settled.
        return Change(time_s, widest.gap / WIDE_GAP, widest.closure, math.inf)

    def _follow(self, change: Change) -> None:
        # The least change of the gap that this camera's noise does not explain.
        tolerance = max(FALL, NOISE_MULTIPLE * median(self._steps))
        # After a blink the lids creep up the last little way, long after the gaze is right.
        shortfall = max(tolerance, DIP) if self._phase == "blinking" else tolerance
        is_up = change.gap_share > 1 - shortfall and change.closure_rise < CLOSURE_RISE / 2
        if self._phase == "steady" and is_up and not change.is_plunge:
            return
        was_shut = self._phase == "blinking" and not self._move
        self._move.append(change)
        if self._phase != "blinking" and self._is_blink(change, tolerance):
            self._phase = "blinking"
        elif is_up and change.pitch_fall_rad < DRAGGED_RAD and not was_shut:
            self._phase = "steady"
            self._move.clear()
        elif self._has_settled(change, tolerance):
            self._start_afresh()
        elif self._phase == "steady":
            self._phase = "falling"

    def _is_blink(self, change: Change, tolerance: float) -> bool:
        if change.closure_rise > CLOSURE_RISE:
            return True
        lowest = min(self._move, key=lambda earlier: earlier.gap_share)
        if lowest.closure_rise < HINT_OF_CLOSURE or len(self._steps) <= STEPS_TO_KNOW_NOISE:
            return False
        depth, risen = 1 - lowest.gap_share, change.gap_share - lowest.gap_share
        lids_bounced = depth > max(DIP, 1.5 * tolerance) and risen > max(tolerance, depth / 2)
        gaze_bounced = lowest.is_plunge and change.pitch_fall_rad < DRAGGED_RAD
        return lids_bounced or gaze_bounced

    def _has_settled(self, change: Change, tolerance: float) -> bool:
        if change.time_s - self._move[0].time_s > LONGEST_MOVE_S:
            return True
        wait_s = HALF_CLOSED_SETTLES_S if change.closure_rise > CLOSURE_RISE else LOOK_SETTLES_S
        for earlier in reversed(self._move):
            if abs(earlier.gap_share - change.gap_share) > tolerance:
                return False
            if change.time_s - earlier.time_s >= wait_s:
                return True
        return False

    def _measure_noise(self, gap: float) -> None:
        if self._last_gap:
            self._steps.append(abs(gap / self._last_gap - 1))
        self._last_gap = gap

    def _remember(self, levels: dict[int, Level], lids: Eyelids) -> None:
        self._followed = lids.is_open
        for eye, recent in enumerate(self._recent):
            while recent and recent[0].time_s < self._time_s - RECENT_S:
                recent.popleft()
            if eye in levels:
                recent.append(levels[eye])

    def _start_afresh(self) -> None:
        self._phase = "steady"
        self._move.clear()
        for recent in self._recent:
            recent.clear()
