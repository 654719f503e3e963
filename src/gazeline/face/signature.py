"""A rough likeness of a face: enough to tell apart the few people in one room.

It is the directions of the edges around 25 landmarks (SIFT), folded to a quarter of their number
with random signs, so no picture can be made from it. It is not face recognition, nor a lock.
"""

import cv2
import numpy as np

from gazeline.core.arrays import Array, unit
from gazeline.core.picture import Picture
from gazeline.face.detect import brighten
from gazeline.face.mesh import Mesh
from gazeline.face.network import Region

LANDMARKS = [
    *(151, 9, 168, 197, 4, 2, 0),
    *(107, 105, 70, 33, 133, 230, 129, 205, 117),
    *(336, 334, 300, 263, 362, 450, 358, 425, 346),
]
AROUND_EYES = [LANDMARKS.index(n) for n in (168, 197, 33, 230, 117, 263, 450, 346)]
SHAPE = (len(LANDMARKS), 32)
CROP_PX = 96
SIGNS = np.random.RandomState(0).choice([-1.0, 1.0], (len(LANDMARKS), 4, 32))  # a frozen stream
COMPARED = 18  # the most alike landmarks count, so a hand, a mask or an eye patch does not

FAMILIAR = 0.4
"""Nearer than this, a face looks as it did earlier the same day."""
SAME = 0.46
"""Nearer than this, two signatures are of one person."""
OTHER = 0.54
"""Farther than this, they are taken to be of two."""


def signature(picture: Picture, mesh: Mesh) -> Array:
    around = mesh.region
    region = Region(around.x_px, around.y_px, 0.8 * around.side_px, around.angle_rad)
    matrix = region.picture_from_crop(CROP_PX)
    crop = cv2.cvtColor(brighten(picture.colour(matrix, (CROP_PX, CROP_PX))), cv2.COLOR_BGR2GRAY)
    places = (mesh.points_px[LANDMARKS, :2] - matrix[:2, 2]) @ np.linalg.inv(matrix[:2, :2]).T
    keypoints = [cv2.KeyPoint(x, y, 2.2, 0) for x, y in places.tolist()]
    edges = unit(np.sqrt(cv2.SIFT.create().compute(crop, keypoints)[1]) + 1e-6)
    return (edges.reshape(SIGNS.shape) * SIGNS).sum(axis=1).astype(np.float32)


class Gallery:
    """One person, under the poses and lights seen so far. Its first entries are never dropped."""

    SIZE, KEPT, NOVEL = 96, 48, 0.22

    def __init__(self, signatures: Array | None = None) -> None:
        self.signatures = np.empty((0, *SHAPE), np.float32)
        for known in () if signatures is None else signatures:
            self.learn(known)

    def __bool__(self) -> bool:
        return len(self.signatures) > 0

    def distance(self, seen: Array) -> float:
        squares = np.sort(np.square(self.signatures - seen).sum(axis=2), axis=1)[:, :COMPARED]
        return float(np.sqrt(squares.mean(axis=1).min(initial=np.inf)))

    def distance_around_eyes(self, seen: Array) -> float:
        """Where spectacles would be."""
        squares = np.square(self.signatures - seen)[:, AROUND_EYES].sum(axis=2)
        return float(np.sqrt(squares.mean(axis=1).min(initial=np.inf)))

    def learn(self, seen: Array) -> None:
        if self.distance(seen) > self.NOVEL:
            self.signatures = np.concatenate([self.signatures, seen[None]])
            if len(self.signatures) > self.SIZE:
                self.signatures = np.delete(self.signatures, self.KEPT, axis=0)
