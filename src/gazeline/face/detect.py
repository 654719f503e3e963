"""Finds faces, with one network for near faces and one for far ones."""

from functools import cached_property

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.picture import Picture
from gazeline.face.network import Network, Region, slope

MAX_FACES = 16
DIM_LEVEL = 150


def anchors(*grids: tuple[int, int]) -> Array:
    """Anchor centres, as fractions, for grids given as (cells a side, anchors a cell)."""
    return np.concatenate(
        [
            (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T.repeat(repeat, axis=0) + 0.5) / cells
            for cells, repeat in grids
        ]
    )


def brighten(crop: Image) -> Image:
    """Lifts a dim crop to the levels that the face networks know."""
    peak = cv2.minMaxLoc(cv2.resize(crop[..., 1], (16, 16), interpolation=cv2.INTER_AREA))[1]
    return cv2.convertScaleAbs(crop, alpha=DIM_LEVEL / max(peak, 15)) if peak < DIM_LEVEL else crop


class Detector:
    @cached_property
    def _near(self) -> tuple[Network, Array]:
        return Network("face_detection_short_range", black=-1), anchors((16, 2), (8, 6))

    @cached_property
    def _far(self) -> tuple[Network, Array]:
        return Network("face_detection_full_range_sparse", black=-1), anchors((48, 1))

    def find(self, picture: Picture, far: bool, angle_rad: float = 0.0) -> list[Region]:
        """Regions for the mesh, largest first, of faces whose roll is near `angle_rad`."""
        network, centres = self._far if far else self._near
        side = network.side_px
        width, height = picture.size_px
        whole = Region((width - 1) / 2, (height - 1) / 2, max(width, height), angle_rad)
        matrix = whole.picture_from_crop(side)
        boxes, logits = network.run(brighten(picture.colour(matrix, (side, side))))
        likely = np.flatnonzero(logits.ravel() > -0.5)
        boxes = boxes[0, likely].reshape(-1, 8, 2)
        scores = logits.ravel()[likely]
        sizes = boxes[:, 1].max(axis=1) * whole.side_px / side
        points = (boxes + centres[likely, None] * side - 0.5) @ matrix[:2, :2].T + matrix[:2, 2]
        regions: list[Region] = []
        for index in np.argsort(-scores):
            (x, y), _, right_eye, left_eye = points[index, :4]
            region = Region(x, y, 1.5 * sizes[index], slope(right_eye, left_eye))
            inside = 0 <= x < width and 0 <= y < height and sizes[index] > 4
            if inside and all(region.distance_to(other) > 0.4 for other in regions):
                regions.append(region)
        return sorted(regions[:MAX_FACES], key=lambda region: -region.side_px)
