"""Looks for faces in a whole picture, and says which of the known people each one is."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from gazeline.core.arrays import Array
from gazeline.core.picture import Picture
from gazeline.face.detect import Detector
from gazeline.face.mesh import Mesh, Mesher
from gazeline.face.signature import signature

T = TypeVar("T")
SIDEWAYS_RAD = (math.pi / 2, -math.pi / 2)
SAME_DETECTION, SAME_FACE = 0.5, 0.3
"""Regions nearer than this, in sides, are taken for one."""
TOUCHING = 0.75


@dataclass(frozen=True, eq=False)
class Found:
    """A face that has no name yet."""

    picture: Picture
    mesh: Mesh

    @cached_property
    def signature(self) -> Array:
        return signature(self.picture, self.mesh)

    def overlaps(self, other: "Found") -> bool:
        return self.mesh.region.distance_to(other.mesh.region) <= SAME_FACE

    def touches(self, other: "Found") -> bool:
        """One may then hide a part of the other."""
        first, second = self.mesh.region, other.mesh.region
        apart_px = math.hypot(first.x_px - second.x_px, first.y_px - second.y_px)
        return apart_px < TOUCHING * (first.side_px + second.side_px) / 2


class Searcher:
    def __init__(self) -> None:
        self.mesher = Mesher()
        self._detector = Detector()

    def search(
        self, picture: Picture, everywhere: bool, sideways: bool, known: Sequence[Found] = ()
    ) -> list[Found]:
        """Faces beside the `known` ones, largest first.

        Far faces are sought if none is near, or `everywhere`. Lying ones are sought last.
        """
        faces = list(known)
        for angle_rad in (0, *SIDEWAYS_RAD) if sideways else (0,):
            faces += self._detect(picture, False, angle_rad, faces)
            if everywhere or not faces:
                faces += self._detect(picture, True, angle_rad, faces)
            if faces:
                break
        return sorted(faces[len(known) :], key=lambda face: -face.mesh.region.side_px)

    def _detect(
        self, picture: Picture, far: bool, angle_rad: float, known: Sequence[Found]
    ) -> list[Found]:
        faces = list(known)
        for region in self._detector.find(picture, far, angle_rad):
            if any(region.distance_to(face.mesh.region) <= SAME_DETECTION for face in faces):
                continue
            mesh = self.mesher.settle(picture, region)
            if mesh is None:
                continue
            found = Found(picture, mesh)
            if not any(found.overlaps(face) for face in faces):
                faces.append(found)
        return faces[len(known) :]


def pair_off(offers: Iterable[tuple[float, Found, T]]) -> dict[Found, T]:
    """From (distance, face, person): the most alike first, and nobody twice."""
    pairs: dict[Found, T] = {}
    for _, face, person in sorted(offers, key=lambda offer: offer[0]):
        if face not in pairs and person not in pairs.values():
            pairs[face] = person
    return pairs
