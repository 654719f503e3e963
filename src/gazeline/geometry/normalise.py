"""Data normalisation (Zhang, Sugano and Bulling, 2018), shared by training and tracking.

A virtual camera looks straight at a point of the face from a fixed distance, with the head's
roll removed, so a network never sees the real camera's focal length, distance or tilt.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from msgspec import Struct

from gazeline.core.arrays import Angles, Array, Image, Rotation, Vectors
from gazeline.core.picture import Picture, Size
from gazeline.geometry.angles import angles_from_direction, direction_from_angles, head_angles
from gazeline.geometry.camera import Camera


class PatchShape(Struct, frozen=True):
    size_px: Size
    focal_px: float
    distance_mm: float


EYE = PatchShape((60, 36), 960.0, 600.0)
FACE = PatchShape((120, 120), 960.0, 1000.0)


@cache
def face_from_patch(shape: PatchShape) -> Array:
    """From a patch's pixels to millimetres across the line of sight."""
    step, (width, height) = shape.distance_mm / shape.focal_px, shape.size_px
    return np.array([[step, 0, -step * width / 2], [0, step, -step * height / 2], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class View:
    """The virtual camera that is aimed at one point."""

    centre_mm: Vectors
    rotation: Rotation
    """normalised_from_camera."""
    distance_mm: float

    @classmethod
    def at(cls, centre_mm: Vectors, head_rotation: Rotation) -> "View":
        # Plain floats: this runs three times a frame, and numpy is slow on three numbers.
        x, y, z = centre_mm.tolist()
        distance = math.hypot(x, y, z)
        x, y, z = x / distance, y / distance, z / distance
        a, b, c = head_rotation[:, 0].tolist()
        a, b, c = y * c - z * b, z * a - x * c, x * b - y * a
        length = math.hypot(a, b, c)
        a, b, c = a / length, b / length, c / length
        rows = [[b * z - c * y, c * x - a * z, a * y - b * x], [a, b, c], [x, y, z]]
        return cls(centre_mm, np.array(rows), distance)

    def angles(self, direction: Vectors) -> Angles:
        return angles_from_direction(direction @ self.rotation.T)

    def direction(self, angles_rad: Angles) -> Vectors:
        return direction_from_angles(angles_rad) @ self.rotation

    def gaze_at(self, target_mm: Vectors) -> Angles:
        return self.angles(target_mm - self.centre_mm)

    def head(self, head_rotation: Rotation) -> Angles:
        return head_angles(self.rotation @ head_rotation)

    def cut(self, picture: Picture, camera: Camera, shape: PatchShape, colour: bool) -> Image:
        """What the virtual camera sees, not yet equalised."""
        rays = (self.rotation.T * [1, 1, self.distance_mm]) @ face_from_patch(shape)
        if camera.distortion is None:
            matrix = camera.matrix @ rays
        else:  # Over so small an area, a homography holds the lens's distortion too.
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * shape.size_px
            seen = camera.project(np.c_[corners, np.ones(4)] @ rays.T)
            matrix = cv2.getPerspectiveTransform(corners.astype("f4"), seen.astype("f4"))
        return (picture.colour if colour else picture.grey)(matrix, shape.size_px)


def equalise(patch: Image) -> Image:
    """Histogram equalisation; of the brightness alone, for a colour patch."""
    if patch.ndim == 2:
        return cv2.equalizeHist(patch)
    brightness, *chroma = cv2.split(cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb))
    return cv2.cvtColor(cv2.merge([cv2.equalizeHist(brightness), *chroma]), cv2.COLOR_YCrCb2BGR)
