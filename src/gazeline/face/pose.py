"""Head pose from the mesh's own three dimensions.

The mesh network predicts depth, so the head's axes can be read off it. That needs no generic
face to fit, follows the person's own shape, and costs far less than PnP. The frame is the
papers': origin between the eyes, x towards the left eye, y towards the mouth.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeline.core.arrays import Array, EachEye, Rotation, unit
from gazeline.face.mesh import CORNERS
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalise import View

# Landmarks that expressions barely move. The left and right ones pair up.
LEFT = [263, 362, 356, 454, 251, 284, 332, 345, 352, 346, 300, 293, 359, 446]
RIGHT = [33, 133, 127, 234, 21, 54, 103, 116, 123, 117, 70, 63, 130, 226]
FOREHEAD = [10, 151, 109, 338, 67, 297, 108, 337]
BELOW_NOSE = [2, 164, 205, 425, 206, 426, 98, 327]
GROUPS = [LEFT, RIGHT, FOREHEAD, BELOW_NOSE, *CORNERS.tolist()]
USED = np.concatenate(GROUPS)
MEANS = np.repeat(np.eye(len(GROUPS)) / [len(g) for g in GROUPS], [len(g) for g in GROUPS], axis=1)

# Measured on MediaPipe's canonical face: left to right plus forehead to nose, and how far the
# line from the eyes to the mouth leans forward of the line from the forehead to the nose.
SPAN_MM = 112.6 + 95.3
LEAN_RAD = math.radians(3.5)
LEAN = np.array(
    [
        [1, 0, 0],
        [0, math.cos(LEAN_RAD), math.sin(LEAN_RAD)],
        [0, -math.sin(LEAN_RAD), math.cos(LEAN_RAD)],
    ]
)
MOUTH_BELOW_EYES_MM = 68.6


@dataclass(frozen=True, eq=False)
class HeadPose:
    rotation: Rotation
    """camera_from_head."""
    eyes_mm: EachEye
    """The left eye's centre and the right one's, in the camera frame."""

    @cached_property
    def view(self) -> View:
        """From between the eyes, where the reported gaze starts."""
        return View.at((self.eyes_mm[0] + self.eyes_mm[1]) / 2, self.rotation)

    @cached_property
    def eye_views(self) -> tuple[View, View]:
        return View.at(self.eyes_mm[0], self.rotation), View.at(self.eyes_mm[1], self.rotation)

    @cached_property
    def face_view(self) -> View:
        """From the mean of the four eye corners and the two mouth corners."""
        centre = self.view.centre_mm + self.rotation[:, 1] * MOUTH_BELOW_EYES_MM / 3
        return View.at(centre, self.rotation)


def head_pose(points_px: Array, camera: Camera) -> HeadPose:
    points = points_px[USED]
    rays = MEANS @ camera.rays(points[:, :2])
    # The network saw the face along this line of sight, so its depth runs along it too.
    sight = View.at(rays[4] + rays[5], np.eye(3))
    seen = rays @ sight.rotation.T
    seen /= seen[:, 2:]
    # Off the axis by an angle a, a picture is stretched by 1/cos²a outwards and 1/cos a across.
    # The network's depth is in those pixels, so the two's geometric mean is taken out.
    seen[:, 2] = MEANS @ points[:, 2] / camera.matrix[0, 0] * sight.rotation[2, 2] ** 1.5
    across, down = seen[0] - seen[1], seen[3] - seen[2]
    distance_mm = SPAN_MM / (math.hypot(*across) + math.hypot(*down))
    x = unit(across)
    y = unit(down - (down @ x) * x)
    z = (x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0])
    rotation = sight.rotation.T @ np.array([x, y, z]).T @ LEAN
    nearer = (seen[4, 2] - seen[5, 2]) / 2
    return HeadPose(
        rotation, unit(rays[4:]) * (distance_mm * np.array([[1 + nearer], [1 - nearer]]))
    )
