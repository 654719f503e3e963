"""How much each eye counts in a video's gaze."""

import math

from gazeline.core.arrays import EachEye

SETTLES_S = 0.3
SUDDEN = 1.6
"""An expected error that changes by this factor is taken at once, as when a hand comes near."""


class SteadyErrors:
    """The eyes often disagree by several degrees, so flickering weights would shake the gaze."""

    def __init__(self) -> None:
        self._error_rad: EachEye | None = None
        self._time_s = -math.inf

    def update(self, time_s: float | None, error_rad: EachEye) -> EachEye:
        if time_s is None:
            return error_rad
        before, waited_s = self._error_rad, abs(time_s - self._time_s)
        if before is not None and all(
            1 / SUDDEN < r < SUDDEN for r in (error_rad / before).tolist()
        ):
            error_rad = error_rad + math.exp(-waited_s / SETTLES_S) * (before - error_rad)
        self._error_rad, self._time_s = error_rad, time_s
        return error_rad
