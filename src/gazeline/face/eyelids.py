"""How far each eye is open: the gap between its lids over its width."""

import math
from functools import cached_property

import numpy as np

from gazeline.arrays import Array
from gazeline.face.detect import brighten
from gazeline.face.mesh import CORNERS, Mesh
from gazeline.face.network import Network, Region, slope
from gazeline.picture import Picture

UPPER = np.array([[385, 386, 387], [158, 159, 160]])
LOWER = np.array([[380, 374, 373], [153, 145, 144]])
ENDS = np.c_[UPPER, LOWER, CORNERS]
GAP_AND_WIDTH = np.array([[1, 1, 1, -1, -1, -1, 0, 0], [0, 0, 0, 0, 0, 0, 3, -3]])


def rough_gaps(mesh: Mesh) -> Array:
    """From the mesh: free, but a closed eye still reads about 0.15."""
    lengths = np.linalg.norm(GAP_AND_WIDTH @ mesh.points_px[ENDS], axis=2)
    return lengths[:, 0] / lengths[:, 1]


class Eyelids:
    """Google's iris network, which sees the lids well but costs more than the whole mesh."""

    @cached_property
    def _network(self) -> Network:
        return Network("iris_landmark")

    def gap(self, picture: Picture, mesh: Mesh, eye: int) -> float:
        start, end = mesh.points_px[CORNERS[eye]]
        x, y, _ = (start + end) / 2
        region = Region(x, y, 2.3 * math.dist(start, end), slope(start, end))
        crop = picture.colour(region.picture_from_crop(64, mirrored=eye == 0), (64, 64))
        lids = self._network.run(brighten(crop))[0].reshape(-1, 3)[:, :2]
        return math.dist(lids[11:14].mean(axis=0), lids[3:6].mean(axis=0)) / math.dist(
            lids[0], lids[8]
        )
