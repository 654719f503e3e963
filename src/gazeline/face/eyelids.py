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

WIDE_GAP, DOUBTFUL_ROUGH_GAP = 0.33, 0.19
SURELY_OPEN, SURELY_NOT_OPEN = 0.98, 0.1
CLOSED_GAP_BY_CHANCE = ([0.7, 0.98, 0.995], [0.2, 0.145, 0.11])
"""The surer the gaze network is that an eye is open, the narrower it may be."""
BLINKING_ALONG = 0.09


def rough_gaps(mesh: Mesh) -> Array:
    """From the mesh: free, but a closed eye still reads about 0.15."""
    lengths = np.linalg.norm(GAP_AND_WIDTH @ mesh.points_px[ENDS], axis=2)
    return lengths[:, 0] / lengths[:, 1]


class Eyelids:
    """Google's iris network sees the lids well, but costs more than the whole mesh."""

    @cached_property
    def _network(self) -> Network:
        return Network("iris_landmark")

    def judge(
        self, picture: Picture, mesh: Mesh, is_open: Array, closed: Array, wanted: Array
    ) -> tuple[Array, Array]:
        """Each eye's openness from 0 to 1, and whether its gaze can be read.

        Takes the gaze network's chances of open and closed, and measures only where they, or the
        mesh, leave doubt. An eye that is not wanted may droop without counting as a blink.
        """
        gaps, usable = rough_gaps(mesh), is_open > SURELY_NOT_OPEN
        if min(is_open) < SURELY_OPEN or min(gaps) < DOUBTFUL_ROUGH_GAP:
            fine = np.array(
                [self.gap(picture, mesh, eye) if usable[eye] else 0 for eye in range(2)]
            )
            limits = np.interp(is_open, *CLOSED_GAP_BY_CHANCE)
            # Beside a clear eye, a doubtful one is not worth the risk.
            hidden = 1 - is_open - closed > (0.25 if max(is_open) > SURELY_OPEN else 0.5)
            if ((fine < limits) & ~hidden & wanted).any():  # lids mostly fall together
                limits += BLINKING_ALONG
            usable = (fine >= limits) & ~hidden
            gaps = np.where(usable, gaps, np.minimum(fine, 0.1))
        return (gaps / WIDE_GAP).clip(0, 1), usable & wanted

    def gap(self, picture: Picture, mesh: Mesh, eye: int) -> float:
        start, end = mesh.points_px[CORNERS[eye]]
        x, y, _ = (start + end) / 2
        region = Region(x, y, 2.3 * math.dist(start, end), slope(start, end))
        crop = picture.colour(region.picture_from_crop(64, mirrored=eye == 0), (64, 64))
        lids = self._network.run(brighten(crop))[0].reshape(-1, 3)[:, :2]
        return math.dist(lids[11:14].mean(axis=0), lids[3:6].mean(axis=0)) / math.dist(
            lids[0], lids[8]
        )
