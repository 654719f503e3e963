"""Stays on one person from frame to frame, and finds them again after a loss."""

import math
from dataclasses import dataclass

import numpy as np

from gazeline.arrays import Array
from gazeline.face.detect import Detector
from gazeline.face.mesh import Mesh, Mesher
from gazeline.face.signature import OTHER, SAME, Gallery, signature
from gazeline.picture import Picture

USER = 0
CHECK_EVERY_S = 0.5
JUMP = 0.01
"""A mean move of the landmarks, in sides of the face's region, that prompts a check of who."""
PATIENCE_S = 2.0
"""How long to wait for the user before following a newcomer."""
SIDEWAYS_RAD = (math.pi / 2, -math.pi / 2)


@dataclass(frozen=True, eq=False)
class Face:
    mesh: Mesh
    person: int
    """0 is the user: whoever calibrated or, with no profile, whoever came first."""
    signature: Array | None = None
    """Only on the frames where it was checked."""


@dataclass(frozen=True, eq=False)
class Candidate:
    mesh: Mesh
    signature: Array


class Follower:
    def __init__(self, user: Gallery | None = None) -> None:
        self._detector, self._mesher = Detector(), Mesher()
        self._user = self._followed = user or Gallery()
        self._bystanders = Gallery()
        self._last: Face | None = None
        self._last_picture: Picture | None = None
        self._newcomers = self._failed_searches = 0
        self._checked_s, self._on_trial = -math.inf, False
        self._stranger_since_s: float | None = None

    def in_still(self, picture: Picture) -> Face | None:
        """The user if they are there, else the largest face. Nothing is remembered."""
        meshes = self._meshes(picture, everywhere=False, sideways=True)
        if not (meshes and self._user):
            return Face(meshes[0], USER) if meshes else None
        candidates = [Candidate(mesh, signature(picture, mesh)) for mesh in meshes]
        user = self._user_among(candidates)
        seen = user or candidates[0]
        return Face(seen.mesh, USER if user else USER + 1, seen.signature)

    def in_video(self, picture: Picture, time_s: float) -> Face | None:
        face = None if self._failed_searches else self._follow(picture, time_s)
        if face is None and self._on_trial:  # one frame's glimpse, perhaps of a hand, names nobody
            self._user = Gallery()
            self._bystanders = Gallery()
            self._last = None
        self._on_trial = not self._user
        face = face or self._search(picture, time_s)
        if face:
            self._last_picture = picture
            self._last, self._failed_searches, self._stranger_since_s = face, 0, None
        else:
            self._failed_searches += 1
        return face

    def accept_as_user(self) -> None:
        """The face being followed is the user's, however unfamiliar it looks."""
        if self._last and self._last.person != USER:
            for known in self._followed.signatures:
                self._user.learn(known)
            self._last = Face(self._last.mesh, USER)
            self._followed = self._user

    def _follow(self, picture: Picture, time_s: float) -> Face | None:
        last = self._last
        mesh = last and self._mesher.fit(picture, last.mesh.region)
        if not (last and mesh):
            return None
        moved = np.abs(mesh.points_px - last.mesh.points_px)[::8, :2].mean() / mesh.region.side_px
        due = abs(time_s - self._checked_s) >= CHECK_EVERY_S
        if due and last.person != USER and (user := self._user_among(self._candidates(picture))):
            return self._begin(user, USER, time_s)
        if due or moved > JUMP:
            seen = Candidate(mesh, signature(picture, mesh))
            if self._followed.distance(seen.signature) > OTHER:
                # A turn, a hand or a lamp changes a face by degrees; a swap, from frame to frame.
                assert self._last_picture
                before = Gallery(signature(self._last_picture, last.mesh)[None])
                if before.distance(seen.signature) > OTHER:
                    return None
            return self._begin(seen, last.person, time_s)
        return Face(mesh, last.person)

    def _search(self, picture: Picture, time_s: float) -> Face | None:
        candidates, last = self._candidates(picture), self._last
        if not candidates:
            self._stranger_since_s = None
            return None
        user = self._user_among(candidates) if self._user else candidates[0]
        if user:
            for other in candidates:
                if other is not user:
                    self._bystanders.learn(other.signature)
            return self._begin(user, USER, time_s)
        if last is None:
            return self._begin_newcomer(candidates[0], time_s)
        just_lost = self._failed_searches == 0
        for seen in candidates:
            near = last.mesh.region.distance_to(seen.mesh.region) < 0.6
            distance = self._followed.distance(seen.signature)
            bystander = self._bystanders.distance(seen.signature)
            if distance < min(OTHER if near else SAME, bystander):
                return self._begin(seen, last.person, time_s)
            if bystander < SAME or (just_lost and not near):
                self._bystanders.learn(seen.signature)
                continue
            if self._stranger_since_s is None:
                self._stranger_since_s = time_s
            if just_lost or time_s - self._stranger_since_s >= PATIENCE_S:
                return self._begin_newcomer(seen, time_s)
        return None

    def _user_among(self, candidates: list[Candidate]) -> Candidate | None:
        best = min(candidates, key=lambda seen: self._user.distance(seen.signature), default=None)
        if best is None:
            return None
        limit = min(
            OTHER if self._last is None else SAME, self._bystanders.distance(best.signature)
        )
        return best if self._user.distance(best.signature) < limit else None

    def _begin_newcomer(self, seen: Candidate, time_s: float) -> Face:
        self._newcomers += 1
        self._followed = Gallery()
        return self._begin(seen, self._newcomers, time_s)

    def _begin(self, seen: Candidate, person: int, time_s: float) -> Face:
        if person == USER:
            self._followed = self._user
        self._followed.learn(seen.signature)
        self._checked_s = time_s
        return Face(seen.mesh, person, seen.signature)

    def _candidates(self, picture: Picture) -> list[Candidate]:
        meshes = self._meshes(picture, everywhere=True, sideways=self._failed_searches % 4 == 0)
        return [Candidate(mesh, signature(picture, mesh)) for mesh in meshes]

    def _meshes(self, picture: Picture, everywhere: bool, sideways: bool) -> list[Mesh]:
        """Largest first. Far faces are sought if none is near or `everywhere`; lying ones last."""
        meshes: list[Mesh] = []
        for angle_rad in (0, *SIDEWAYS_RAD) if sideways else (0,):
            for far in (False, True):
                for region in self._detector.find(picture, far, angle_rad):
                    if all(region.distance_to(mesh.region) > 0.5 for mesh in meshes):
                        mesh = self._mesher.settle(picture, region)
                        if mesh and all(mesh.region.distance_to(m.region) > 0.3 for m in meshes):
                            meshes.append(mesh)
                if meshes and not everywhere:
                    break
            if meshes:
                break
        return sorted(meshes, key=lambda mesh: -mesh.region.side_px)
