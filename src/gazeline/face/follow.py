"""Keeps a track on each face from frame to frame, and finds them again after a loss."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from gazeline.core.arrays import Array
from gazeline.core.picture import Picture
from gazeline.face.search import Found, Searcher, pair_off
from gazeline.face.signature import OTHER, SAME, Gallery
from gazeline.face.track import USER, Face, Track

SEARCH_EVERY_S = 0.25
PATIENCE_S = 2.0
"""How long to wait for the user before following a newcomer in their stead."""
MISSED_FOR_S = 5.0
DOUBTED_FOR_S = 0.5
"""While someone is missed, an unknown face may yet prove theirs, so it gets no number at once."""
MOST_REMEMBERED = 64


def has_best_claim(track: Track, faces: dict[Track, Found]) -> bool:
    """As one person passes behind another, both tracks land on the face in front."""
    claimants = [other for other, face in faces.items() if face.overlaps(faces[track])]
    if len(claimants) == 1:
        return True
    return min(claimants, key=lambda other: other.distance(faces[other])) is track


class Follower:
    def __init__(
        self,
        owners: Sequence[Array] = (),
        everyone: bool = False,
        numbers: Iterator[int] | None = None,
    ) -> None:
        """`owners` holds the signatures of each profile, whose people are numbered from 0.

        Other faces take their numbers from `numbers`. Unless `everyone` is wanted, a frame gives
        one face at most: the user's, or else a newcomer's.
        """
        self._searcher, self._everyone = Searcher(), everyone
        self._owners = [Gallery(signatures) for signatures in owners]
        self._numbers = numbers or count(max(1, len(owners)))
        self._tracks = [Track(number, known) for number, known in enumerate(owners)]
        self._in_view: list[Track] = []
        self._reported: list[Track] = []
        self._searched_s = self._lost_s = -math.inf
        self._failed_searches = 0

    def in_still(self, picture: Picture) -> list[Face]:
        """Those with a profile, then the rest from the largest. Nothing is remembered."""
        found = self._searcher.search(picture, everywhere=self._everyone, sideways=True)
        numbers = pair_off(
            (distance, face, number)
            for face in found
            for number, owner in enumerate(self._owners)
            if (distance := owner.distance(face.signature)) < OTHER
        )
        strangers = [face for face in found if face not in numbers]
        numbers |= zip(strangers, count(len(self._owners)), strict=False)
        faces = [
            Face(mesh=face.mesh, person=number, signature=face.signature if self._owners else None)
            for face, number in sorted(numbers.items(), key=lambda pair: pair[1])
        ]
        return faces if self._everyone else faces[:1]

    def in_video(self, picture: Picture, time_s: float) -> list[Face]:
        """In the order of their numbers."""
        lost = self._follow(picture, time_s)
        if self._is_search_due(time_s):
            self._search(picture, time_s, lost)
        self._recognise_late(time_s)
        self._prefer_the_living()
        if self._everyone:
            self._reported = self._all_to_report(time_s)
        else:
            self._reported = self._one_to_report(time_s, lost)
        for track in self._reported:
            if track.number is None:
                track.number = next(self._numbers)
        numbers = {track.number for track in self._in_view if track.number is not None}
        for track in self._in_view:
            track.seen_beside |= numbers - {track.number}
        user = self._user
        if user and user in self._in_view and user.life.is_living and not self._everyone:
            self._in_view = [user]
        return sorted((track.face() for track in self._reported), key=lambda face: face.person)

    @property
    def _user(self) -> Track | None:
        return next((track for track in self._tracks if track.number == USER), None)

    def _has_profile(self, track: Track) -> bool:
        return track.number is not None and track.number < len(self._owners)

    def _is_expected(self, track: Track) -> bool:
        return track.number == USER or self._has_profile(track)

    def _follow(self, picture: Picture, time_s: float) -> list[Track]:
        """Moves the tracks in view on to this frame. Returns the reported ones that it lost."""
        faces: dict[Track, Found] = {}
        for track in self._in_view:
            if mesh := self._searcher.mesher.fit(picture, track.sighting.mesh.region):
                faces[track] = Found(picture, mesh)
        before, self._in_view = self._in_view, []
        for track, face in faces.items():
            if has_best_claim(track, faces) and track.go_on(face, time_s, self._tracks):
                self._in_view.append(track)
        lost = [track for track in before if track not in self._in_view]
        for track in lost:
            if track.frames == 1 and not self._has_profile(track):
                self._tracks.remove(track)  # one frame's glimpse, perhaps of a hand, names nobody
        lost = [track for track in lost if track in self._reported and track in self._tracks]
        if lost:
            self._lost_s = time_s
        return lost

    def _is_search_due(self, time_s: float) -> bool:
        user = self._user
        if user and user in self._in_view and not (self._everyone or user.life.is_still):
            return False
        is_empty = not any(track in self._in_view for track in self._reported)
        was_just_lost = abs(time_s - self._lost_s) < SEARCH_EVERY_S
        interval_s = SEARCH_EVERY_S if self._everyone else 2 * SEARCH_EVERY_S
        return is_empty or was_just_lost or abs(time_s - self._searched_s) >= interval_s

    def _search(self, picture: Picture, time_s: float, lost: Sequence[Track]) -> None:
        known = [track.sighting for track in self._in_view]
        found = self._searcher.search(picture, True, self._failed_searches % 4 == 0, known)
        self._searched_s = time_s
        self._failed_searches = 0 if known or found else self._failed_searches + 1
        returning = pair_off(
            (track.distance(face), face, track)
            for face in found
            for track in self._tracks
            if track not in self._in_view and track.could_be(face)
        )
        for face in found:
            if face not in returning and self._may_be_emerging(face, time_s):
                continue
            track = returning.get(face) or self._new_track()
            track.begin(face, time_s)
            self._in_view.append(track)
            # Whoever is elsewhere at the moment of a loss was there before it.
            for gone in lost:
                if gone.number is not None and track.frames == 1 and not gone.is_near(face):
                    track.seen_beside.add(gone.number)

    def _missed(self, time_s: float) -> list[Track]:
        numbered = [track for track in self._tracks if track.number is not None]
        return [track for track in numbered if 0 < time_s - track.seen_s < MISSED_FOR_S]

    def _may_be_emerging(self, face: Found, time_s: float) -> bool:
        """Someone who comes out from behind another cannot be known until they are clear."""
        missed = self._missed(time_s)
        in_front = [track for track in self._in_view if face.touches(track.sighting)]
        lost_here = [track for track in missed if face.touches(track.sighting)]
        return bool(missed and in_front) or len(lost_here) > 1

    def _new_track(self) -> Track:
        absent = [track for track in self._tracks if track not in self._in_view]
        strangers = [track for track in absent if not self._is_expected(track)]
        if len(strangers) >= MOST_REMEMBERED:
            self._tracks.remove(min(strangers, key=lambda track: track.seen_s))
        self._tracks.append(Track(None if self._user else USER))
        return self._tracks[-1]

    def _recognise_late(self, time_s: float) -> None:
        """A face that came in poor light, or turned away, may prove to be one that is known."""
        returning = pair_off(
            (absent.distance(track.sighting), track.sighting, absent)
            for track in self._in_view
            if track.was_just_checked and not self._is_expected(track)
            for absent in self._tracks
            if absent not in self._in_view
            and (track.number is None or self._is_expected(absent))
            and not track.has_met(absent)
            and absent.distance(track.sighting) < SAME
        )
        for track in list(self._in_view):
            if known := returning.get(track.sighting):
                known.begin(track.sighting, time_s)
                self._in_view[self._in_view.index(track)] = known
                self._tracks.remove(track)

    def _prefer_the_living(self) -> None:
        """A user who has never stirred is a photo, if someone who does could be the user."""
        user = self._user
        if not (user and user.life.is_still):
            return
        for rival in self._in_view:
            if not (rival.life.is_living and rival.has_met(user)) or self._has_profile(rival):
                continue
            if self._owners and self._owners[USER].distance(rival.sighting.signature) >= OTHER:
                continue
            for known in self._owners[USER].signatures if self._owners else ():
                rival.gallery.learn(known)
            user.gallery = Gallery(user.sighting.signature[None])
            user.number, rival.number = None, USER
            user.seen_beside.add(USER)
            rival.seen_beside.discard(USER)
            return

    def _all_to_report(self, time_s: float) -> list[Track]:
        """Beside known faces, a new one must last two frames."""
        wait_s = DOUBTED_FOR_S if self._missed(time_s) else 0
        return [
            track
            for track in self._in_view
            if track.number is not None
            or (time_s - track.found_s >= wait_s and (track.frames > 1 or not self._reported))
        ]

    def _one_to_report(self, time_s: float, lost: Sequence[Track]) -> list[Track]:
        if self._user in self._in_view:
            return [track for track in self._in_view if track.number == USER]
        has_seen_anyone = any(track.last and track.number is not None for track in self._tracks)
        stand_ins = [
            track
            for track in self._in_view
            if USER not in track.seen_beside
            and (
                track.number is not None
                or not has_seen_anyone
                or time_s - track.found_s >= PATIENCE_S
                or any(gone.is_near(track.sighting) for gone in lost)
            )
        ]
        return sorted(stand_ins, key=lambda track: track not in self._reported)[:1]
