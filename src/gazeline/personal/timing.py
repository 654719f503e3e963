"""Matches the frames of a recording to the targets that the eyes were on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.angles import angles_from_direction
from gazeline.personal.looks import MAX_GLIMPSES, Glimpse, Look, spread
from gazeline.personal.profile import MAX_LOOKS

LAGS_S = np.arange(-0.1, 0.61, 0.01)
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
        if len(np.unique(targets_mm[known], axis=0)) < 5:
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
    times_s: Array, listed_s: Array, targets_mm: Array, first_s: float, last_s: float
) -> Array:
    """Each row's target from `first_s` to `last_s` after its time, or until the next row."""
    row = (np.searchsorted(listed_s, times_s - min(first_s, 0), "right") - 1).clip(0)
    since = times_s - listed_s[row]
    return np.where(((first_s <= since) & (since <= last_s))[:, None], targets_mm[row], np.nan)


def align(trace: Trace, listed_s: Array, targets_mm: Array) -> tuple[Array, float | None]:
    """The target of each frame, and the eyes' lag where it can be measured.

    A row may say where the target was at that instant, or when it appeared; the gaze tells which.
    """
    if len(listed_s) == 1 or np.median(np.diff(listed_s)) > REACTION_S:
        readings = (
            target_path(trace.times_s, listed_s, targets_mm),
            held(trace.times_s, listed_s, targets_mm, REACTION_S, LONGEST_HOLD_S),
        )
        instant, onset = map(trace.misfit, readings)
        return readings[onset < 0.9 * instant], None
    misfits = np.array(
        [trace.misfit(target_path(trace.times_s - lag, listed_s, targets_mm)) for lag in LAGS_S]
    )
    if np.ptp(targets_mm, axis=0).max() < 2 * LOOK_APART_MM or not np.isfinite(misfits).any():
        return target_path(trace.times_s, listed_s, targets_mm), None
    lag_s = round(float(np.median(LAGS_S[misfits <= 1.001 * misfits.min()])), 3)
    return target_path(trace.times_s - lag_s, listed_s, targets_mm), lag_s


def into_looks(targets_mm: Array) -> list[Array]:
    """Runs of frames whose target stays in about one place."""
    runs: list[list[int]] = []
    for frame in np.flatnonzero(np.isfinite(targets_mm[:, 0])).tolist():
        if runs and np.linalg.norm(targets_mm[frame] - targets_mm[runs[-1][0]]) < LOOK_APART_MM:
            runs[-1].append(frame)
        else:
            runs.append([frame])
    return [np.array(run) for run in runs]


def frames_of_looks(trace: Trace, targets_mm: Array) -> list[list[int]]:
    """For each look, a few frames whose gaze is typical of it: not on the way, nor by a blink."""
    chosen = []
    for run in spread(into_looks(targets_mm), MAX_LOOKS):
        apart = np.linalg.norm(trace.gaze_rad[run] - np.median(trace.gaze_rad[run], axis=0), axis=1)
        chosen.append(spread(run[apart <= np.median(apart) + 1e-9].tolist(), MAX_GLIMPSES))
    return chosen


def look_of(frames: list[int], glimpses: Mapping[int, Glimpse], targets_mm: Array) -> Look:
    alike = [n for n in frames if (glimpses[n].usable == glimpses[frames[0]].usable).all()]
    return Look(tuple(glimpses[n] for n in alike), targets_mm[alike].mean(axis=0))
