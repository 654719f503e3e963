"""The 468 landmarks of a face."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.picture import Picture
from gazeline.face.detect import brighten
from gazeline.face.network import Network, Region, slope

CORNERS = np.array([[362, 263], [33, 133]])
"""The left eye's, then the right eye's, each from the image's left to its right."""

SETTLED = 0.06
SURELY_A_FACE = 2.2
RIGHT_WAY_UP = 12.0
"""Of `presence`. An inverted face that is taken for an upright one has stayed under 10."""


@dataclass(frozen=True, eq=False)
class Mesh:
    points_px: Array
    """x and y in the picture, and depth on the same scale."""
    presence: float
    """The network's log-odds that it is a face."""
    region: Region
    """Where to look for this face in the next frame."""


def region_around(points_px: Array) -> Region:
    angle = slope(points_px[33], points_px[263])
    cos, sin = math.cos(angle), math.sin(angle)
    level = np.array([[cos, sin], [-sin, cos]])
    turned = level @ points_px[:, :2].T
    low, high = turned.min(axis=1), turned.max(axis=1)
    x, y = ((low + high) / 2 @ level).tolist()
    return Region(x, y, 1.5 * float((high - low).max()), angle)


def landmarks_in_picture(output: Array, picture_from_crop: Array) -> Array:
    """A network's (x, y, z) rows, whose pixel edges lie on whole numbers, in the picture."""
    (a, b, x), (c, d, y), _ = picture_from_crop.tolist()
    turn = np.array([[a, c, 0], [b, d, 0], [0, 0, math.hypot(a, c)]])
    return output.reshape(-1, 3) @ turn + (x - (a + b) / 2, y - (c + d) / 2, 0)


class Mesher:
    def __init__(self) -> None:
        self._network = Network("face_landmark")

    def fit(self, picture: Picture, region: Region, tries: int = 3) -> Mesh | None:
        """The face in the region. It looks again while the face lies off the crop's middle."""
        side = self._network.side_px
        for _ in range(tries):
            matrix = region.picture_from_crop(side)
            points, logit = self._network.run(brighten(picture.colour(matrix, (side, side))))
            if logit.item() < 0:
                return None
            points = landmarks_in_picture(points, matrix)
            before, region = region, region_around(points)
            turn = abs(math.remainder(before.angle_rad - region.angle_rad, math.tau))
            if before.distance_to(region) + turn / 2 < SETTLED:
                break
        return Mesh(points, logit.item(), region)

    def settle(self, picture: Picture, detected: Region) -> Mesh | None:
        """The face at a detection, as it would be after being followed for some frames."""
        mesh = self._settle(picture, detected)
        if mesh is None or mesh.presence >= RIGHT_WAY_UP:
            return mesh
        for quarters in (2, 1, 3):
            angle_rad = mesh.region.angle_rad + quarters * math.pi / 2
            turned = self._settle(picture, replace(mesh.region, angle_rad=angle_rad))
            if turned and turned.presence >= RIGHT_WAY_UP:
                return turned
        return mesh

    def _settle(self, picture: Picture, detected: Region) -> Mesh | None:
        rough = self.fit(picture, detected, tries=1)
        mesh = rough and self.fit(picture, rough.region)
        return mesh if mesh and mesh.presence > SURELY_A_FACE else None
