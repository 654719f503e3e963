"""Accuracy and precision, on looks that the calibration has not seen."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.personal.correction import Correction
from gazeline.personal.looks import Look

CHECK_POINTS = [(0.5, 0.5), (0.25, 0.3), (0.75, 0.3), (0.75, 0.7), (0.25, 0.7)]
CHECK_REACH = 3.0
"""A check keeps the frames within so many medians of a look's middle: all but the strays."""


class PointAccuracy(Struct, frozen=True, kw_only=True):
    error_deg: float
    error_mm: float
    target_px: Point | None = None
    gaze_px: Point | None = None
    """None without a screen, or if the gaze missed its plane."""


class Accuracy(Struct, frozen=True, kw_only=True):
    """Means over the points."""

    accuracy_deg: float
    accuracy_mm: float
    accuracy_px: float | None
    precision_deg: float | None
    """The RMS distance of single frames from their look's mean; None if each look is one frame."""
    points: list[PointAccuracy]

    def summary(self, remark: str = "") -> str:
        precision = "" if self.precision_deg is None else f"precision {self.precision_deg:.2f}°, "
        return (
            f"Accuracy {self.accuracy_mm / 10:.1f} cm ({self.accuracy_deg:.1f}°){remark}, "
            f"{precision}on {len(self.points)} point{'s' * (len(self.points) != 1)}."
        )


def at_point(look: Look, miss_rad: np.ndarray, screen: Screen | None) -> PointAccuracy:
    error_rad = float(np.linalg.norm(miss_rad))
    error_mm = error_rad * math.dist(look.target_mm, look.pose.view.centre_mm)
    target_px = gaze_px = None
    if screen:
        target_px = tuple(screen.pixel_of(look.target_mm).round(3).tolist())
        if gaze_px := look.landing_px(miss_rad, screen):
            error_mm = math.hypot(*np.subtract(gaze_px, target_px) / screen.px_per_mm)
    return PointAccuracy(
        error_deg=math.degrees(error_rad), error_mm=error_mm, target_px=target_px, gaze_px=gaze_px
    )


def accuracy_of(correction: Correction, screen: Screen | None, looks: Sequence[Look]) -> Accuracy:
    points, scatter = [], []
    for look in looks:
        frames = [Look((seen,), look.target_mm) for seen in look.glimpses]
        each_rad = np.array([correction.miss_rad(frame) for frame in frames])
        points.append(at_point(look, each_rad.mean(axis=0), screen))
        if len(frames) > 1:
            scatter.append(each_rad.var(axis=0, ddof=1).sum())
    accuracy_mm = float(np.mean([point.error_mm for point in points]))
    return Accuracy(
        accuracy_deg=float(np.mean([point.error_deg for point in points])),
        accuracy_mm=accuracy_mm,
        accuracy_px=accuracy_mm * float(screen.px_per_mm.mean()) if screen else None,
        precision_deg=math.degrees(math.sqrt(np.mean(scatter))) if scatter else None,
        points=points,
    )
