"""Today's offset and scatter of the gaze, learned from looks that an action has confirmed."""

import math

import numpy as np

from gazeline.core.points import Point

RAYLEIGH_MEAN = math.sqrt(math.pi / 2)
"""The mean length of an error, in standard deviations along one axis."""
LEAST_SCATTER_MM = 13.0
"""A calibration flatters itself: the head moves, and the light changes."""
FIRST_MM = (8.0, 6.0)
"""How far the offset, and the stretch at an edge, may be off at the start."""
WANDER_MM2_PER_S = (0.7, 0.05)
"""The offset may go two centimetres in ten minutes."""
MOST_GAIN = 0.15
DOUBTED_SCATTERS = 3.0
SCATTER_MEMORY = 40


class Drift:
    """A Kalman filter, in millimetres, that doubts a look the farther it lies from its target.

    Each axis has an offset and a stretch, since a gaze tends to fall short of the edges. A place
    on the screen runs from -1 to 1.

    >>> drift = Drift(error_mm=20)
    >>> for second in range(200):
    ...     side = (-1) ** second
    ...     drift.learn(second, place=(side, 0), miss_mm=(20 + 10 * side, 0))
    >>> [round(drift.shift_mm((x, 0))[0]) for x in (-1, 0, 1)]
    [10, 20, 30]
    """

    def __init__(self, error_mm: float) -> None:
        self.scatter_mm = self.worst_mm = max(error_mm / RAYLEIGH_MEAN, LEAST_SCATTER_MM)
        """The standard deviation of a look along one axis: now, and at its worst so far.

        Buttons are laid out by the worst, so that they do not keep moving.
        """
        self._terms_mm = np.zeros((2, 2))
        self._covariances = np.array([np.diag(np.square(FIRST_MM))] * 2)
        self._time_s: float | None = None

    def shift_mm(self, place: Point) -> Point:
        """What to add to the tracker's point there."""
        (x, x_stretch), (y, y_stretch) = self._terms_mm.tolist()
        return x + x_stretch * place[0], y + y_stretch * place[1]

    def learn(self, time_s: float, place: Point, miss_mm: Point, weight: float = 1.0) -> None:
        """`miss_mm` is the target, which is at `place`, less the tracker's own point."""
        waited_s = 0.0 if self._time_s is None else max(time_s - self._time_s, 0)
        self._time_s = time_s
        surprise = np.subtract(miss_mm, self.shift_mm(place))
        length_mm = math.hypot(*surprise)
        weight /= 1 + (length_mm / (DOUBTED_SCATTERS * self.scatter_mm)) ** 6
        for axis, covariance in enumerate(self._covariances):
            room = np.square(FIRST_MM) - covariance.diagonal()
            covariance += np.diag(np.minimum(np.multiply(WANDER_MM2_PER_S, waited_s), room))
            cue = np.array([1, place[axis]])
            shared = covariance @ cue
            gain = (
                weight * shared / max(cue @ shared + self.scatter_mm**2, cue @ shared / MOST_GAIN)
            )
            self._terms_mm[axis] += gain * surprise[axis]
            covariance -= np.outer(gain, shared)
        # Looks that overshoot an edge's button are confirmed more often, and must not shrink it.
        self._terms_mm[:, 1] = self._terms_mm[:, 1].clip(0)
        # Only near looks get confirmed, which hides the worst; the cut-off takes about a tenth.
        squared = self.scatter_mm**2
        squared += weight * (1.1 * length_mm**2 / 2 - squared) / SCATTER_MEMORY
        self.scatter_mm = max(math.sqrt(squared), LEAST_SCATTER_MM)
        self.worst_mm = max(self.worst_mm, self.scatter_mm)
