"""The pinhole camera. Its frame has x to the image's right, y down and z forward."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size

TYPICAL_DIAGONAL_VIEW_DEG = 72.0
NO_MOTION = np.zeros(3)


@dataclass(frozen=True, eq=False)
class Camera:
    size_px: Size
    matrix: Array
    distortion: Array | None = None

    @classmethod
    def typical(cls, size_px: Size) -> "Camera":
        """A guess from the field of view that most webcams have."""
        focal = np.hypot(*size_px) / 2 / np.tan(np.radians(TYPICAL_DIAGONAL_VIEW_DEG / 2))
        x, y = (np.array(size_px) - 1) / 2
        return cls(size_px, np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]))

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    def resized(self, size_px: Size) -> "Camera":
        x, y = np.divide(size_px, self.size_px)
        if abs(x / y - 1) > 0.01:
            raise GazelineError(
                "The camera matrix is for {}x{} frames, but this one is {}x{}, another aspect "
                "ratio. Run `gazeline setup camera` at this size, or leave [camera] out of the "
                "setup.".format(*self.size_px, *size_px)
            )
        scale = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return Camera(size_px, scale @ self.matrix, self.distortion)

    def rays(self, pixels: Array) -> Array:
        """For each pixel, the point it sees at z = 1."""
        if self.distortion is None:
            return pixels @ self.inverse[:, :2].T + self.inverse[:, 2]
        flat = cv2.undistortPoints(pixels[:, None].astype(float), self.matrix, self.distortion)
        return np.c_[flat.reshape(-1, 2), np.ones(len(pixels))]

    def project(self, points_mm: Array) -> Array:
        lens = np.zeros(5) if self.distortion is None else self.distortion
        pixels, _ = cv2.projectPoints(points_mm, NO_MOTION, NO_MOTION, self.matrix, lens)
        return pixels.reshape(-1, 2)
