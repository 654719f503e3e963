"""One face over time: where it was, what it looks like, and which number it goes by."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import Array
from gazeline.face.life import Life
from gazeline.face.mesh import Mesh
from gazeline.face.search import Found
from gazeline.face.signature import FAMILIAR, OTHER, SAME, Gallery

USER = 0
"""The number of whoever calibrated or, with no profile, of whoever came first."""
CHECK_EVERY_S = 0.5
JUMP = 0.01
"""A mean move of the landmarks, in sides of the face's region, that prompts a check of who."""
NEAR = 0.6
MOMENT_S, SAME_LIGHT_S = 1.0, 60.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Face:
    """A face in one frame, with its number."""

    mesh: Mesh
    person: int
    track: "Track | None" = None
    """The same for as long as it is the same face; None in a still."""
    signature: Array | None = None
    """Only on the frames where it was checked."""


class Track:
    def __init__(self, number: int | None = None, signatures: Array | None = None) -> None:
        self.number = number
        """None until the face is first reported."""
        self.has_profile = signatures is not None
        self.gallery = Gallery(signatures)
        self.life = Life()
        self.seen_beside: set[int] = set()
        """The numbers of those who were in view at the same time, and so are someone else."""
        self.last: Found | None = None
        self.frames = 0
        self.found_s = self.seen_s = self._checked_s = -math.inf

    @property
    def sighting(self) -> Found:
        """The last one, of a track that has been seen."""
        assert self.last
        return self.last

    @property
    def is_expected(self) -> bool:
        return self.number == USER or self.has_profile

    @property
    def was_just_checked(self) -> bool:
        return self._checked_s == self.seen_s

    def face(self) -> Face:
        assert self.number is not None
        return Face(
            mesh=self.sighting.mesh,
            person=self.number,
            track=self,
            signature=self.sighting.signature if self.was_just_checked else None,
        )

    def distance(self, face: Found) -> float:
        return self.gallery.distance(face.signature)

    def is_near(self, face: Found) -> bool:
        return bool(self.last and self.last.mesh.region.distance_to(face.mesh.region) < NEAR)

    def could_be(self, face: Found, time_s: float) -> bool:
        """Less likeness will do a moment after a loss, or once the light may have changed."""
        away_s = abs(time_s - self.seen_s)
        if away_s < MOMENT_S:
            return self.distance(face) < (OTHER if self.is_near(face) else SAME)
        is_owner_awaited = self.has_profile and away_s > SAME_LIGHT_S
        return self.distance(face) < (SAME if is_owner_awaited else FAMILIAR)

    def begin(self, face: Found, time_s: float) -> None:
        """At a face that a search has found."""
        self.found_s = time_s
        self._move_to(face, time_s, is_checked=True)

    def go_on(self, face: Found, time_s: float, others: Sequence["Track"]) -> bool:
        """To the face that is now in its place. False, and no change, if that is another's."""
        moved_px = np.abs(face.mesh.points_px - self.sighting.mesh.points_px)[::8, :2].mean()
        has_jumped = moved_px > JUMP * face.mesh.region.side_px
        is_checked = has_jumped or abs(time_s - self._checked_s) >= CHECK_EVERY_S
        if is_checked and self._is_another(face, others):
            return False
        self._move_to(face, time_s, bool(is_checked))
        return True

    def _is_another(self, face: Found, others: Sequence["Track"]) -> bool:
        distance = self.distance(face)
        if distance <= Gallery.NOVEL:
            return False
        # As two people cross, the mesh can slide from one to the other by degrees.
        met = [other for other in others if other is not self and self.has_met(other)]
        if any(other.distance(face) < min(SAME, distance) for other in met):
            return True
        # A turn, a hand or a lamp changes a face by degrees; a swap, from frame to frame.
        before = Gallery(self.sighting.signature[None]) if distance > OTHER else None
        return before is not None and before.distance(face.signature) > OTHER

    def succeed(self, other: "Track", profile: Gallery) -> None:
        """Takes the other's number and profile. The other becomes a face that was beside it."""
        assert other.number is not None
        for known in profile.signatures:
            self.gallery.learn(known)
        self.number, self.has_profile = other.number, other.has_profile
        self.seen_beside.discard(other.number)
        other.gallery = Gallery(other.sighting.signature[None])
        other.number, other.has_profile = None, False
        other.seen_beside.add(self.number)

    def has_met(self, other: "Track") -> bool:
        return other.number in self.seen_beside or self.number in other.seen_beside

    def _move_to(self, face: Found, time_s: float, is_checked: bool) -> None:
        if is_checked:
            self.gallery.learn(face.signature)
            self._checked_s = time_s
        self.last, self.seen_s = face, time_s
        self.frames += 1
        self.life.see(face.mesh, time_s)
