"""DEANet's reference grid (section 3.4 of its paper), shared by tracking and evaluation."""

from collections.abc import Callable

import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.screen import GRID

NEAREST = 4


def nearest_to_grid(gaze_rad: Array) -> Array:
    """Which gazes lie nearest to three rows and four columns laid over their range."""
    if len(gaze_rad) <= len(GRID):
        return np.arange(len(gaze_rad))
    low, high = np.percentile(gaze_rad, [2, 98], axis=0)
    chosen: list[int] = []
    for column, row in GRID:
        distances = np.linalg.norm(gaze_rad - (low + (row, column) * (high - low)), axis=1)
        distances[chosen] = np.inf
        chosen.append(int(distances.argmin()))
    return np.array(chosen)


def differences(differential: Callable[..., Array], features: Array, references: Array) -> Array:
    """The predicted gaze of each sample less that of each reference: (samples, references, 2)."""
    pairs = features.repeat(len(references), axis=0), np.tile(references, (len(features), 1))
    return differential(*pairs).reshape(len(features), len(references), 2)


def from_nearest(difference_rad: Array, reference_gaze_rad: Array) -> Array:
    """The mean estimate of the four references with the smallest predicted difference."""
    nearest = np.linalg.norm(difference_rad, axis=2).argsort(axis=1)[:, :NEAREST, None]
    return np.take_along_axis(reference_gaze_rad + difference_rad, nearest, axis=1).mean(axis=1)
