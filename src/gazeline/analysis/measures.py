"""Where the gaze was in one trial: time in each area, over all and bin by bin, and fixations."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.analysis.areas import Area
from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.recording.recorded import Recording
from gazeline.signals.fixations import SHORTEST_FIXATION_S

GAP_FRAMES, USUAL_FRAME_S = 3, 1 / 30
MAX_BINS = 1_000_000
START, END, X, Y = range(4)


@dataclass(frozen=True, kw_only=True)
class Gaze:
    """A stretch of a recording, with times from its own start."""

    starts_s: Array
    ends_s: Array
    """A sample lasts until the next, but not across a gap."""
    points: Array
    """NaN where no gaze counts. In pixels or, if no screen is known, in degrees."""
    fixations: Array
    """Rows of start, end, x and y."""

    @classmethod
    def of(cls, recording: Recording, latency_s: float = 0.0) -> "Gaze":
        """Stills count as a second each."""
        times_s, usual_s = recording.times_s - latency_s, recording.interval_s
        if recording.is_stills:
            times_s, usual_s = np.arange(len(times_s), dtype=float), 1.0
        usual_s = usual_s or USUAL_FRAME_S
        lasts_s = np.diff(times_s, append=times_s[-1] + usual_s)
        points = recording.screen_px
        if not recording.has_points:
            points = recording.gaze_deg[:, ::-1] * (1, -1)
        fixations = []
        for event in recording.of_kind("fixation"):
            place = event.screen_px
            if not recording.has_points:
                first, last = np.searchsorted(recording.times_s, (event.start_s, event.end_s))
                place = tuple(np.nanmean(points[first : last + 1], axis=0))
            if place:
                fixations.append((event.start_s - latency_s, event.end_s - latency_s, *place))
        return cls(
            starts_s=times_s,
            ends_s=times_s + np.where(lasts_s < GAP_FRAMES * usual_s, lasts_s, usual_s),
            points=points,
            fixations=np.reshape(fixations, (-1, 4)),
        )

    def between(self, start_s: float, end_s: float) -> "Gaze":
        """What reaches beyond is cut off. A fixation must still be long enough to count."""
        length_s = end_s - start_s
        own = slice(
            np.searchsorted(self.ends_s, start_s, "right"), np.searchsorted(self.starts_s, end_s)
        )
        first = np.searchsorted(self.fixations[:, END], start_s)
        fixations = self.fixations[first : np.searchsorted(self.fixations[:, START], end_s)].copy()
        fixations[:, :X] = (fixations[:, :X] - start_s).clip(0, length_s)
        return Gaze(
            starts_s=(self.starts_s[own] - start_s).clip(0),
            ends_s=(self.ends_s[own] - start_s).clip(max=length_s),
            points=self.points[own],
            fixations=fixations[is_long_enough(fixations[:, START], fixations[:, END])],
        )


def is_long_enough(starts_s: Array, ends_s: Array) -> Array:
    return ends_s - starts_s >= SHORTEST_FIXATION_S


@dataclass(frozen=True, kw_only=True)
class Looks:
    """At one area."""

    dwell_s: Array
    """In each bin."""
    valid_s: Array
    """In each bin, the time with a gaze while the area was shown."""
    is_fixated: Array
    """For each of the trial's fixations."""
    first_fixation_s: float | None

    @property
    def visits(self) -> int:
        """Fixations in a row are one visit."""
        return int((np.diff(self.is_fixated.astype(int), prepend=0) == 1).sum())

    @property
    def share(self) -> float | None:
        return float(self.dwell_s.sum() / self.valid_s.sum()) if self.valid_s.any() else None


@dataclass(frozen=True, kw_only=True)
class Measures:
    gaze: Gaze
    length_s: float
    valid: float
    """The share of the trial's time that has a gaze."""
    looks: dict[str, Looks]


def measure(
    gaze: Gaze,
    length_s: float,
    areas: Mapping[str, Sequence[Area]],
    screen_px: Size | None,
    bin_s: float,
) -> Measures:
    """The trial is cut wherever a sample, a bin or an area starts or ends, and the pieces added."""
    bin_count = max(1, math.ceil(length_s / bin_s - 1e-6))
    if bin_count > MAX_BINS:
        raise GazelineError(f"A trial has more than {MAX_BINS:,} bins. Are its times in seconds?")
    shown_s = [edge for rows in areas.values() for row in rows for edge in (row.start_s, row.end_s)]
    edges_s = np.r_[gaze.starts_s, gaze.ends_s, bin_s * np.arange(bin_count), shown_s]
    cuts_s = np.unique(edges_s.clip(0, length_s))
    middles_s, lasts_s = (cuts_s[1:] + cuts_s[:-1]) / 2, np.diff(cuts_s)
    sample = np.searchsorted(gaze.starts_s, middles_s) - 1
    is_valid = (sample >= 0) & (middles_s < gaze.ends_s[sample])
    is_valid &= np.isfinite(gaze.points[sample, 0])
    middles_s, lasts_s, points = (
        middles_s[is_valid],
        lasts_s[is_valid],
        gaze.points[sample[is_valid]],
    )
    bins = (middles_s // bin_s).astype(int).clip(max=bin_count - 1)

    def looks_at(rows: Sequence[Area]) -> Looks:
        is_shown, is_inside = np.zeros((2, len(points)), bool)
        firsts_s = np.full(len(gaze.fixations), np.inf)
        for row in rows:
            own = slice(*np.searchsorted(middles_s, (row.start_s, row.end_s)))
            is_shown[own] = True
            is_inside[own] |= row.holds(points[own], screen_px)
            starts_s, ends_s = gaze.fixations[:, :X].clip(row.start_s, row.end_s).T
            counts = row.holds(gaze.fixations[:, X:], screen_px) & (ends_s > starts_s)
            firsts_s = np.minimum(firsts_s, np.where(counts, starts_s, np.inf))
        is_fixated = np.isfinite(firsts_s)
        return Looks(
            dwell_s=np.bincount(bins, lasts_s * is_inside, bin_count),
            valid_s=np.bincount(bins, lasts_s * is_shown, bin_count),
            is_fixated=is_fixated,
            first_fixation_s=float(firsts_s.min()) if is_fixated.any() else None,
        )

    looks = {name: looks_at(rows) for name, rows in areas.items()}
    return Measures(
        gaze=gaze, length_s=length_s, valid=float(lasts_s.sum() / length_s), looks=looks
    )
