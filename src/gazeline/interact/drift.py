"""Today's offset and scatter of the gaze, learned from looks that an action has confirmed."""

import math

import numpy as np

from gazeline.core.points import Point

RAYLEIGH_MEAN = math.sqrt(math.pi / 2)
"""The mean length of an error, in standard deviations along one axis."""
LEAST_SCATTER_MM = 13.0
"""A calibration flatters itself: the head moves, and the light changes."""
FIRST_OFFSET_MM = 8.0
WANDER_MM2_PER_S = 0.7
"""Two centimetres in ten minutes."""
MOST_GAIN = 0.15
DOUBTED_SCATTERS = 3.0
SCATTER_MEMORY = 40


class Drift:
    """A Kalman filter, in millimetres, that doubts a look the farther it lies from its target.

    >>> drift = Drift(error_mm=20)
    >>> for second in range(60):
    ...     drift.learn(second, miss_mm=(20, 0))
    >>> round(drift.offset_mm[0])
    20
    """

    def __init__(self, error_mm: float) -> None:
        self.offset_mm: Point = (0.0, 0.0)
        """What to add to the tracker's point."""
        self.scatter_mm = self.worst_mm = max(error_mm / RAYLEIGH_MEAN, LEAST_SCATTER_MM)
        """The standard deviation of a look along one axis: now, and at its worst so far.

        Buttons are laid out by the worst, so that they do not keep moving.
        """
        self._variance = FIRST_OFFSET_MM**2
        self._time_s: float | None = None

    def learn(self, time_s: float, miss_mm: Point, weight: float = 1.0) -> None:
        """`miss_mm` is the target less the tracker's own point."""
        waited_s = 0.0 if self._time_s is None else max(time_s - self._time_s, 0)
        self._time_s = time_s
        self._variance = min(self._variance + WANDER_MM2_PER_S * waited_s, FIRST_OFFSET_MM**2)
        surprise = np.subtract(miss_mm, self.offset_mm)
        length_mm = math.hypot(*surprise)
        weight /= 1 + (length_mm / (DOUBTED_SCATTERS * self.scatter_mm)) ** 6
        gain = weight * min(self._variance / (self._variance + self.scatter_mm**2), MOST_GAIN)
        x, y = self.offset_mm + gain * surprise
        self.offset_mm, self._variance = (float(x), float(y)), self._variance * (1 - gain)
        # Only near looks get confirmed, which hides the worst; the cut-off takes about a tenth.
        squared = self.scatter_mm**2
        squared += weight * (1.1 * length_mm**2 / 2 - squared) / SCATTER_MEMORY
        self.scatter_mm = max(math.sqrt(squared), LEAST_SCATTER_MM)
        self.worst_mm = max(self.worst_mm, self.scatter_mm)
