"""The screen's plane. Its frame starts at the top left, x to the viewer's right and y down."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.picture import Size
from gazeline.core.points import Triple

Side = Literal["top", "bottom", "left", "right"]
BEZEL_MM = 8.0
FACING_VIEWER = np.diag([-1.0, 1.0, -1.0])

GRID = [(x, y) for y in (1 / 6, 1 / 2, 5 / 6) for x in (1 / 8, 3 / 8, 5 / 8, 7 / 8)]
"""DEANet's three rows and four columns of references, in fractions of the screen."""
WINDING_GRID = [GRID[n] for n in (0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11)]
"""The same, in an order with short steps."""


@dataclass(frozen=True, eq=False)
class Screen:
    size_px: Size
    size_mm: tuple[float, float]
    rotation: Array
    """With `translation_mm`, camera_from_screen."""
    translation_mm: Array

    @classmethod
    def with_camera_at(
        cls,
        size_px: Size,
        size_mm: tuple[float, float],
        side: Side = "top",
        offset_mm: tuple[float, float, float] = (0, 0, 0),
        tilt_down_rad: float = 0.0,
    ) -> "Screen":
        """The camera sits mid-`side`, then `offset_mm` right, down and towards the viewer."""
        width, height = size_mm
        x, y = {
            "top": (width / 2, -BEZEL_MM),
            "bottom": (width / 2, height + BEZEL_MM),
            "left": (-BEZEL_MM, height / 2),
            "right": (width + BEZEL_MM, height / 2),
        }[side]
        camera_mm = np.array([x + offset_mm[0], y + offset_mm[1], -offset_mm[2]])
        rotation = cv2.Rodrigues(np.array([tilt_down_rad, 0.0, 0.0]))[0] @ FACING_VIEWER
        return cls(size_px, size_mm, rotation, -rotation @ camera_mm)

    @cached_property
    def px_per_mm(self) -> Array:
        return np.divide(self.size_px, self.size_mm)

    def in_camera(self, points_px: Array) -> Array:
        return (points_px / self.px_per_mm) @ self.rotation[:, :2].T + self.translation_mm

    def pixel_of(self, points_mm: Array) -> Array:
        """The reverse, for points of the plane."""
        return ((points_mm - self.translation_mm) @ self.rotation)[..., :2] * self.px_per_mm

    def span_px(self, angle_deg: float, eye_mm: Array | Triple) -> float:
        """How many pixels the angle covers, for an eye at that place."""
        distance_mm = float(self.distance_mm(np.array(eye_mm)))
        return math.radians(angle_deg) * distance_mm * float(self.px_per_mm.mean())

    def intersect(self, origin_mm: Array, direction: Array) -> Array | None:
        """The pixel where a ray meets the plane, or None if it points away from it."""
        start, step = (origin_mm - self.translation_mm) @ self.rotation, direction @ self.rotation
        if start[2] * step[2] >= 0:
            return None
        return (start[:2] - step[:2] * (start[2] / step[2])) * self.px_per_mm

    def distance_mm(self, point_mm: Array) -> Array:
        return np.abs((point_mm - self.translation_mm) @ self.rotation[:, 2])
