"""Faults of a whole list of looks, which a fit would absorb and then get wrong elsewhere."""

from collections.abc import Sequence

import numpy as np

from gazeline.personal.correction import blend
from gazeline.personal.looks import Look

PITCH, YAW = 0, 1
FEWEST_LOOKS = 5
LEAST_SPREAD_RAD = np.radians(1)
CLEAR_CORRELATION = 0.85
TOO_STEEP = 1.7
"""No one's eyes have been seen to move more than about 1.1 times as far as their targets."""


def slope(looks: Sequence[Look], axis: int) -> float | None:
    """How far the gaze moves with the target; None unless it plainly does."""
    if len(looks) < FEWEST_LOOKS:
        return None
    truth = np.array([look.truth_rad[axis] for look in looks])
    gaze = np.array([blend(x.reading.gaze_rad, x.reading.error_rad, x.usable)[axis] for x in looks])
    if min(truth.std(), gaze.std()) < LEAST_SPREAD_RAD:
        return None
    correlation = np.corrcoef(truth, gaze)[0, 1]
    if abs(correlation) < CLEAR_CORRELATION:
        return None
    return float(correlation * gaze.std() / truth.std())


def is_mirrored(looks: Sequence[Look]) -> bool:
    """Whether the eyes go left as the targets go right, though they go down with them."""
    return (slope(looks, YAW) or 0) < 0 <= (slope(looks, PITCH) or 0)


def fault_of(looks: Sequence[Look]) -> str | None:
    pitch, yaw = (slope(looks, axis) or 0 for axis in (PITCH, YAW))
    if pitch < 0:
        return (
            "The eyes go up as the targets go down. Count y from the top of the screen or, "
            "if the camera is upside down, add --rotate 180."
        )
    if yaw < 0:
        return (
            "The eyes go left as the targets go right. Count x from the left of the screen, "
            "or change --mirrored."
        )
    if min(yaw, pitch or yaw) > TOO_STEEP:
        return (
            f"The eyes move {yaw:.1f} times as far as the targets. Check that the targets are in "
            "physical pixels, and that the screen's size is right."
        )
    return None
