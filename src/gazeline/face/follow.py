"""Keeps a track on each face from frame to frame, and finds them again after a loss."""

import math
from collections.abc import Iterator, Sequence

from gazeline.core.arrays import Array
from gazeline.core.picture import Picture
from gazeline.face.empty_room import EmptyRoom
from gazeline.face.register import Register
from gazeline.face.search import Found, Searcher
from gazeline.face.track import USER, Face, Track

SEARCH_EVERY_S, SIDEWAYS_EVERY_S = 0.25, 3.0
PATIENCE_S = 2.0
"""How long to wait for the user before following a newcomer in their stead."""
DOUBTED_FOR_S = 0.5
"""While someone is missed, an unknown face may yet prove theirs, so it gets no number at once."""


def has_best_claim(track: Track, faces: dict[Track, Found]) -> bool:
    """As one person passes behind another, both tracks land on the face in front."""
    claimants = [other for other, face in faces.items() if face.overlaps(faces[track])]
    if len(claimants) == 1:
        return True
    return min(claimants, key=lambda other: other.distance(faces[other])) is track


class Follower:
    def __init__(self, owners: Sequence[Array], everyone: bool, numbers: Iterator[int]) -> None:
        """`owners` holds the signatures of each profile, whose people are numbered from 0.

        Other faces take their numbers from `numbers`. Unless `everyone` is wanted, a frame gives
        one face at most: the user's, or else a newcomer's.
        """
        self._searcher, self._everyone = Searcher(), everyone
        self.register = Register(owners, everyone, numbers)
        self._reported: list[Track] = []
        self._searched_s = self._sideways_s = self._lost_s = -math.inf
        self._empty_room = EmptyRoom()

    def in_still(self, picture: Picture) -> list[Face]:
        found = self._searcher.search(picture, everywhere=self._everyone, sideways=True)
        return self.register.name_in_still(found)

    def in_video(self, picture: Picture, time_s: float) -> list[Face]:
        """In the order of their numbers."""
        lost = self._follow(picture, time_s)
        if self._is_search_due(picture, time_s):
            self._search(picture, time_s, lost)
        self.register.recognise_late(time_s)
        self.register.review_the_user()
        if self._everyone:
            self._reported = self._all_to_report(time_s)
        else:
            self._reported = self._one_to_report(time_s, lost)
        self.register.number(self._reported)
        user = self.register.user_in_view
        if user and user.life.is_living and not self._is_watching_others:
            self.register.in_view = [user]
        return sorted((track.face() for track in self._reported), key=lambda face: face.person)

    @property
    def _is_watching_others(self) -> bool:
        """Once the user is beyond doubt, other faces need cost nothing."""
        return self._everyone or self.register.is_user_in_doubt

    def _follow(self, picture: Picture, time_s: float) -> list[Track]:
        """Moves the tracks in view on to this frame. Returns the reported ones that it lost."""
        faces: dict[Track, Found] = {}
        for track in self.register.in_view:
            if mesh := self._searcher.mesher.fit(picture, track.sighting.mesh.region):
                faces[track] = Found(picture, mesh)
        self.register.keep_in_view(
            track
            for track, face in faces.items()
            if has_best_claim(track, faces) and track.go_on(face, time_s, self.register.tracks)
        )
        absent = set(self.register.tracks) - set(self.register.in_view)
        lost = [track for track in self._reported if track in absent]
        if lost:
            self._lost_s = time_s
        return lost

    def _was_just_lost(self, time_s: float) -> bool:
        return abs(time_s - self._lost_s) < SEARCH_EVERY_S

    def _is_search_due(self, picture: Picture, time_s: float) -> bool:
        if self.register.user_in_view and not self._is_watching_others:
            return False
        if self._was_just_lost(time_s):
            return True
        if not self.register.in_view:
            return self._empty_room.wants_a_search(picture, time_s)
        interval_s = SEARCH_EVERY_S if self._everyone else 2 * SEARCH_EVERY_S
        if not any(track in self.register.in_view for track in self._reported):
            interval_s = SEARCH_EVERY_S / 2  # only bystanders are in view
        return abs(time_s - self._searched_s) >= interval_s

    def _search(self, picture: Picture, time_s: float, lost: Sequence[Track]) -> None:
        known = [track.sighting for track in self.register.in_view]
        is_sideways_due = abs(time_s - self._sideways_s) >= SIDEWAYS_EVERY_S
        is_sideways = is_sideways_due or self._was_just_lost(time_s)
        found = self._searcher.search(picture, True, is_sideways, known)
        self._searched_s = time_s
        if is_sideways:
            self._sideways_s = time_s
        for track in self.register.admit(found, time_s):
            if track.frames == 1:  # someone elsewhere at the moment of a loss was there before it
                elsewhere = [gone for gone in lost if not gone.is_near(track.sighting)]
                track.seen_beside |= {gone.number for gone in elsewhere if gone.number is not None}

    def _all_to_report(self, time_s: float) -> list[Track]:
        """Beside known faces, a new one must last two frames."""
        wait_s = DOUBTED_FOR_S if self.register.missed(time_s) else 0
        return [
            track
            for track in self.register.in_view
            if track.number is not None
            or (time_s - track.found_s >= wait_s and (track.frames > 1 or not self._reported))
        ]

    def _one_to_report(self, time_s: float, lost: Sequence[Track]) -> list[Track]:
        if self.register.user_in_view:
            return [self.register.user_in_view]
        has_seen_anyone = any(t.last and t.number is not None for t in self.register.tracks)
        stand_ins = [
            track
            for track in self.register.in_view
            if USER not in track.seen_beside
            and (
                track.number is not None
                or not has_seen_anyone
                or time_s - track.found_s >= PATIENCE_S
                or any(gone.is_near(track.sighting) for gone in lost)
            )
        ]
        return sorted(stand_ins, key=lambda track: track not in self._reported)[:1]
