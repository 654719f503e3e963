"""The ways of estimating one unseen person's gaze. A reference's frame is never scored."""

from dataclasses import dataclass, field

import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.angles import error_deg
from gazeline.geometry.screen import GRID
from gazeline.learn.evaluation.estimators import Estimator
from gazeline.learn.samples import Samples
from gazeline.model.references import differences, from_nearest, nearest_to_grid
from gazeline.personal.regression import Cues, Process

LOW_RESOLUTIONS = [(30, 18), (15, 9), (8, 5)]
RANDOM_REFERENCES, SAMPLES_A_REFERENCE = 500, 300
DISTANCE_BINS_DEG = np.arange(0, 52, 2)
TYPICAL_ERROR_DEG = 4.0


@dataclass
class Estimates:
    """For one person: under each protocol, a gaze for each sample, or NaN if it is not scored."""

    samples: Samples
    gaze_rad: dict[str, Array] = field(default_factory=dict)
    references: list[Array] = field(default_factory=list)
    """Rows of a random reference's pitch and yaw, and the mean error with it, in degrees."""
    by_distance: Array = field(default_factory=lambda: np.zeros((2, len(DISTANCE_BINS_DEG))))
    """The sum and the count of errors, by the true distance to the reference."""

    def put(self, protocol: str, which: Array, gaze_rad: Array) -> None:
        self.gaze_rad.setdefault(protocol, np.full((len(self.samples), 2), np.nan))[which] = (
            gaze_rad
        )


def with_references(estimator: Estimator, table: Array, features: Array, chosen: Array) -> Array:
    """DEANet's grid for a differential network; Gazeline's personal correction for the others."""
    truth = table["gaze_rad"]
    if estimator.absolute is None:
        assert estimator.differential
        return from_nearest(
            differences(estimator.differential, features, features[chosen]), truth[chosen]
        )
    gaze = np.degrees(estimator.absolute(features))
    noise = (
        np.degrees(estimator.quality(features)[:, 0])
        if estimator.quality
        else np.full(len(gaze), TYPICAL_ERROR_DEG)
    )
    cues = Cues(gaze, np.degrees(table["head_rad"]), np.zeros_like(gaze), features, noise)
    correction = Process(
        cues[chosen], np.degrees(truth[chosen]) - gaze[chosen], np.zeros(len(chosen))
    )
    return np.radians(gaze + correction(cues))


def random_references(estimator: Estimator, features: Array, which: Array, into: Estimates) -> None:
    assert estimator.differential
    truth = into.samples.table["gaze_rad"][which]
    rng = np.random.default_rng(0)
    other = (np.arange(len(which)) + rng.integers(1, len(which), len(which))) % len(which)
    into.put("random", which, truth[other] + estimator.differential(features, features[other]))
    for reference in rng.permutation(len(which))[:RANDOM_REFERENCES]:
        tested = rng.permutation(np.delete(np.arange(len(which)), reference))[:SAMPLES_A_REFERENCE]
        apart = differences(estimator.differential, features[tested], features[[reference]])[:, 0]
        errors = error_deg(truth[reference] + apart, truth[tested])
        into.references.append(np.r_[np.degrees(truth[reference]), errors.mean()])
        bins = np.digitize(error_deg(truth[tested], truth[reference]), DISTANCE_BINS_DEG) - 1
        into.by_distance += [
            np.bincount(bins, weights, len(DISTANCE_BINS_DEG)) for weights in (errors, None)
        ]


def estimate(estimator: Estimator, samples: Samples, low_resolution: bool) -> Estimates:
    """`samples` are one person's. Each eye of a one-eye network has references of its own."""
    result = Estimates(samples)
    table = samples.table
    eyes = samples.eyes()
    groups = [np.flatnonzero(eyes == eye) for eye in np.unique(eyes)]
    days, counts = np.unique(table["day"], return_counts=True)
    pools = {
        "grid": groups,
        "grid, one day": [g[table["day"][g] == days[counts.argmax()]] for g in groups],
    }
    chosen = {
        protocol: [pool[nearest_to_grid(table["gaze_rad"][pool])] for pool in candidates]
        for protocol, candidates in pools.items()
        if min(map(len, candidates)) >= len(GRID)
    }
    for size in [None, *(LOW_RESOLUTIONS if low_resolution else [])]:
        features = estimator.features(samples, size)
        suffix = "" if size is None else f" at {size[1]}x{size[0]}"
        if estimator.absolute:
            result.put(f"none{suffix}", np.arange(len(samples)), estimator.absolute(features))
        for protocol, references in chosen.items():
            if size and (estimator.absolute or protocol != "grid"):
                continue
            for which, own in zip(groups, references, strict=True):
                gaze = with_references(
                    estimator, table[which], features[which], np.searchsorted(which, own)
                )
                gaze[np.isin(table["name"][which], table["name"][np.concatenate(references)])] = (
                    np.nan
                )
                result.put(protocol + suffix, which, gaze)
        for which in groups if estimator.differential and size is None else ():
            if len(which) > 1:
                random_references(estimator, features[which], which, result)
    return result
