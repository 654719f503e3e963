"""The pixels that an eye is drawn on, finer than the patch that it becomes."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array

WIDTH_PX, HEIGHT_PX = 90, 54
ROWS, COLUMNS = np.indices((HEIGHT_PX, WIDTH_PX), np.float32)
MIDDLE_PX = np.array([WIDTH_PX, HEIGHT_PX]) / 2 + 0.25
"""A patch has its middle at (30, 18), which is not quite the middle of its pixels."""
SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Canvas:
    """Looks along z, at points that are in the view's frame."""

    middle_mm: Array
    pixel_mm: float

    def project(self, points_mm: Array) -> Array:
        return (points_mm[..., :2] - self.middle_mm[:2]) / self.pixel_mm + MIDDLE_PX

    def places_mm(self) -> tuple[Array, Array]:
        """The x and y of each pixel."""
        left, top = (self.middle_mm[:2] - MIDDLE_PX * self.pixel_mm).tolist()
        return left + COLUMNS * self.pixel_mm, top + ROWS * self.pixel_mm

    def strokes(self, lines_mm: Array, width_mm: float) -> Array:
        """The share of each pixel that these lines, each a row of points, cover."""
        cover = np.zeros((HEIGHT_PX, WIDTH_PX), np.uint8)
        lines_px = (self.project(lines_mm) * 2**SUBPIXEL_BITS).astype(np.int32)
        width_px = max(1, round(width_mm / self.pixel_mm))
        cv2.polylines(cover, list(lines_px), False, 255, width_px, cv2.LINE_AA, SUBPIXEL_BITS)
        return cover * np.float32(1 / 255)


def blurred(picture: Array, sigma_px: float) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px, borderType=cv2.BORDER_REPLICATE)
