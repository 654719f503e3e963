"""Matches the frames of a recording to the targets that the eyes were on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.angles import angles_from_direction
from gazeline.personal.looks import MAX_GLIMPSES, Glimpse, Look, spread
from gazeline.personal.profile import MAX_LOOKS

LAGS_S = np.arange(-0.1, 0.61, 0.01)
MAX_OFFSET_S, USUAL_LAG_S = 10.0, 0.2
OFFSETS_S = np.arange(-MAX_OFFSET_S, MAX_OFFSET_S + 0.01, 0.05)
FEWEST_TO_SHIFT, CLEARLY_BETTER = 6, 0.7
FOLLOWS_RAD = np.radians(4)
"""A shift that still misfits by more is only the best of many chances."""
FRAMES_TO_COUNT_IN = 2000
GLIDE_MM = 25.0
"""A target that moves less from one row to the next glides; one that moves more has jumped."""
LOOK_APART_MM = 25.0
INSTANT_S = 0.1
REACTION_S, LONGEST_HOLD_S = 0.5, 2.0


@dataclass(frozen=True)
class Trace:
    """The uncalibrated gaze in each frame whose eyes were open."""

    times_s: Array
    origins_mm: Array
    gaze_rad: Array

    def misfit(self, targets_mm: Array) -> float:
        """How badly the gaze agrees with the targets, after any gain and offset."""
        known = np.isfinite(targets_mm[:, 0])
        if not known.any():
            return np.inf
        truth = angles_from_direction((targets_mm - self.origins_mm)[known])
        gaze = self.gaze_rad[known]
        if count_of_places(targets_mm) < 5:
            return float(np.linalg.norm(truth - gaze, axis=1).mean())
        design = np.c_[gaze, np.ones(len(gaze))]
        return float(
            np.linalg.norm(truth - design @ np.linalg.lstsq(design, truth)[0], axis=1).mean()
        )


def target_path(times_s: Array, listed_s: Array, targets_mm: Array) -> Array:
    """The target at each time; NaN outside the list, and between rows on either side of a jump."""
    if len(listed_s) == 1:
        return held(times_s, listed_s, targets_mm, -INSTANT_S, INSTANT_S)
    after = np.searchsorted(listed_s, times_s).clip(1, len(listed_s) - 1)
    start, end = listed_s[after - 1], listed_s[after]
    share = ((times_s - start) / (end - start).clip(1e-9)).clip(0, 1)[:, None]
    step = targets_mm[after] - targets_mm[after - 1]
    glides = np.linalg.norm(step, axis=1) < GLIDE_MM
    path = targets_mm[after - 1] + np.where(glides[:, None], share, share.round()) * step
    beside = np.minimum(np.abs(times_s - start), np.abs(times_s - end)) <= INSTANT_S
    path[~(beside | (glides & (start <= times_s) & (times_s <= end)))] = np.nan
    return path


def held(
    times_s: Array,
    listed_s: Array,
    targets_mm: Array,
    first_s: Array | float,
    last_s: Array | float,
) -> Array:
    """Each row's target from `first_s` to `last_s` after its time."""
    starts_s, ends_s = listed_s + first_s, listed_s + last_s
    row = (np.searchsorted(starts_s, times_s, "right") - 1).clip(0)
    is_on = (starts_s[row] <= times_s) & (times_s < ends_s[row])
    return np.where(is_on[:, None], targets_mm[row], np.nan)


@dataclass(frozen=True, kw_only=True)
class Alignment:
    targets_mm: Array
    """For each frame; NaN where it is not known."""
    lag_s: float | None = None
    """Of the eyes behind the target, where that can be measured."""
    offset_s: float = 0.0
    """How much later the video's clock has things happen than the list's, if plainly so."""


def holds_s(listed_s: Array, ends_s: Array) -> Array:
    """How long each target stays: to its end or the next, and the last as long as the others."""
    gaps_s = np.diff(listed_s)
    usual_s = np.append(gaps_s, np.median(gaps_s) if len(gaps_s) else LONGEST_HOLD_S)
    stated_s = np.minimum(ends_s - listed_s, np.append(gaps_s, np.inf))
    return np.where(np.isnan(ends_s), usual_s.clip(max=LONGEST_HOLD_S), stated_s)


def align(
    trace: Trace, listed_s: Array, targets_mm: Array, ends_s: Array | None = None
) -> Alignment:
    """The target of each frame. `ends_s` is NaN for a row that states no end."""
    ends_s = np.full(len(listed_s), np.nan) if ends_s is None else ends_s
    has_ends = not np.isnan(ends_s).all()
    if has_ends or len(listed_s) == 1 or np.median(np.diff(listed_s)) > REACTION_S:
        return align_fixed(trace, listed_s, targets_mm, holds_s(listed_s, ends_s), has_ends)
    return align_moving(trace, listed_s, targets_mm)


def align_fixed(
    trace: Trace, listed_s: Array, targets_mm: Array, stays_s: Array, are_onsets: bool
) -> Alignment:
    """A row may say where the target was at that instant, or when it appeared; the gaze tells."""
    reaction_s = np.minimum(REACTION_S, stays_s / 2)

    def onsets(offset_s: float) -> Array:
        return held(trace.times_s - offset_s, listed_s, targets_mm, reaction_s, stays_s)

    instants = held(trace.times_s, listed_s, targets_mm, -INSTANT_S, INSTANT_S)
    is_onset = are_onsets or trace.misfit(onsets(0)) < 0.9 * trace.misfit(instants)
    as_listed = onsets(0) if is_onset else instants
    offset_s = plain_offset_s(trace, as_listed, onsets)
    if offset_s:
        return Alignment(targets_mm=onsets(offset_s), offset_s=offset_s)
    return Alignment(targets_mm=as_listed)


def align_moving(trace: Trace, listed_s: Array, targets_mm: Array) -> Alignment:
    def behind(lag_s: float) -> Array:
        return target_path(trace.times_s - lag_s, listed_s, targets_mm)

    misfits = np.array([trace.misfit(behind(lag_s)) for lag_s in LAGS_S])
    if np.ptp(targets_mm, axis=0).max() < 2 * LOOK_APART_MM or not np.isfinite(misfits).any():
        return Alignment(targets_mm=behind(0))
    lag_s = round(float(np.median(LAGS_S[misfits <= 1.001 * misfits.min()])), 3)
    delay_s = plain_offset_s(trace, behind(lag_s), behind)
    if delay_s:
        return Alignment(targets_mm=behind(delay_s), offset_s=delay_s - USUAL_LAG_S)
    return Alignment(targets_mm=behind(lag_s), lag_s=lag_s)


def plain_offset_s(trace: Trace, as_listed: Array, shifted: Callable[[float], Array]) -> float:
    """The shift under which the gaze follows the targets far better than as listed; else 0."""
    misfits, counts = np.zeros((2, len(OFFSETS_S)))
    for n, offset_s in enumerate(OFFSETS_S):
        targets_mm = shifted(offset_s)
        misfits[n], counts[n] = trace.misfit(targets_mm), count_of_places(targets_mm)
    # A few targets, or a grid that is a whole row late, fit too easily.
    misfits[counts < max(FEWEST_TO_SHIFT, 0.85 * counts.max())] = np.inf
    if not misfits.min() < min(CLEARLY_BETTER * trace.misfit(as_listed), FOLLOWS_RAD):
        return 0.0
    return round(float(np.median(OFFSETS_S[misfits <= 1.1 * misfits.min()])), 2)


def count_of_places(targets_mm: Array) -> int:
    known = targets_mm[np.isfinite(targets_mm[:, 0])]
    some = known[:: 1 + len(known) // FRAMES_TO_COUNT_IN]
    return len(np.unique((some / LOOK_APART_MM).round(), axis=0))


def into_looks(targets_mm: Array) -> list[Array]:
    """Runs of frames whose target stays in about one place."""
    runs: list[list[int]] = []
    for frame in np.flatnonzero(np.isfinite(targets_mm[:, 0])).tolist():
        if runs and np.linalg.norm(targets_mm[frame] - targets_mm[runs[-1][0]]) < LOOK_APART_MM:
            runs[-1].append(frame)
        else:
            runs.append([frame])
    return [np.array(run) for run in runs]


def frames_of_looks(
    trace: Trace, targets_mm: Array, reach: float = 1, most: int = MAX_LOOKS
) -> list[list[int]]:
    """For each look, a few frames whose gaze is typical of it: not on the way, nor by a blink."""
    chosen = []
    for run in spread(into_looks(targets_mm), most):
        apart = np.linalg.norm(trace.gaze_rad[run] - np.median(trace.gaze_rad[run], axis=0), axis=1)
        chosen.append(spread(run[apart <= reach * np.median(apart) + 1e-9].tolist(), MAX_GLIMPSES))
    return chosen


def look_of(frames: list[int], glimpses: Mapping[int, Glimpse], targets_mm: Array) -> Look:
    alike = [n for n in frames if (glimpses[n].usable == glimpses[frames[0]].usable).all()]
    return Look(tuple(glimpses[n] for n in alike), targets_mm[alike].mean(axis=0))
