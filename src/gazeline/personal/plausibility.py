"""Faults of a whole list of looks, which a fit would absorb and then get wrong elsewhere."""

import math
from collections.abc import Sequence

import numpy as np

from gazeline.geometry.screen import Screen
from gazeline.personal.correction import blend
from gazeline.personal.looks import Look

PITCH, YAW = 0, 1
FEWEST_LOOKS = 6
LEAST_SPREAD_RAD = np.radians(0.5)
STANDARD_ERRORS = 3.0
LEAST_SLOPE, STEEPEST = 0.25, 1.15
"""Uncalibrated, the gaze moves between about 0.6 and 1.1 times as far as its targets."""
CORNER = 0.7
"""Targets in scaled pixels or millimetres all lie within this share of the screen's sides."""
MARGIN_WITHOUT_A_CORNER = 0.4
"""Where the slope is the only sign of a wrong scale, it must be this much steeper."""


def slope(looks: Sequence[Look], axis: int) -> tuple[float, float]:
    """How far the gaze moves with the target, and by how much that may be off."""
    truth = np.array([look.truth_rad[axis] for look in looks])
    if len(looks) < FEWEST_LOOKS or truth.std() < LEAST_SPREAD_RAD:
        return 0.0, math.inf
    gaze = np.array([blend(x.reading.gaze_rad, x.reading.error_rad, x.usable)[axis] for x in looks])
    (found, _), covariance = np.polyfit(truth, gaze, 1, cov=True)
    return float(found), STANDARD_ERRORS * math.sqrt(covariance[0, 0])


def is_reversed(looks: Sequence[Look], axis: int) -> bool:
    found, doubt = slope(looks, axis)
    return -found > max(doubt, LEAST_SLOPE)


def is_mirrored(looks: Sequence[Look]) -> bool:
    return is_reversed(looks, YAW) and not is_reversed(looks, PITCH)


def is_in_a_corner(looks: Sequence[Look], screen: Screen | None) -> bool:
    if screen is None or len(looks) < FEWEST_LOOKS:
        return False
    targets_px = screen.pixel_of(np.array([look.target_mm for look in looks]))
    return bool((targets_px < CORNER * np.array(screen.size_px)).all())


def fault_of(looks: Sequence[Look], screen: Screen | None) -> str | None:
    if is_reversed(looks, PITCH):
        return (
            "The eyes go up as the targets go down. Count y from the top of the screen or, "
            "if the camera is upside down, add --rotate 180."
        )
    if is_reversed(looks, YAW):
        return (
            "The eyes go left as the targets go right. Count x from the left of the screen, "
            "or change --mirrored."
        )
    found, doubt = slope(looks, YAW)
    margin = 0.0 if is_in_a_corner(looks, screen) else doubt + MARGIN_WITHOUT_A_CORNER
    if found - margin > STEEPEST:
        return (
            f"The eyes move {found:.1f} times as far as the targets. Check that the targets are in "
            "physical pixels, and that the screen's size is right."
        )
    return None
