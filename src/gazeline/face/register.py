"""Who is who: every track that is known, and which of them is the user's."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from gazeline.core.arrays import Array
from gazeline.face.search import Found, pair_off
from gazeline.face.signature import FAMILIAR, OTHER, SAME, Gallery
from gazeline.face.track import USER, Face, Track

MISSED_FOR_S = 5.0
MOST_REMEMBERED = 64


class Register:
    def __init__(self, owners: Sequence[Array], everyone: bool, numbers: Iterator[int]) -> None:
        self.tracks = [Track(number, known) for number, known in enumerate(owners)]
        self.in_view: list[Track] = []
        self._owners = [Gallery(signatures) for signatures in owners]
        self._everyone, self._numbers = everyone, numbers
        self._user_unlikeness = math.inf
        """The nearest that the user's face has come to the profile."""

    @property
    def user(self) -> Track | None:
        return next((track for track in self.tracks if track.number == USER), None)

    @property
    def user_in_view(self) -> Track | None:
        return next((track for track in self.in_view if track.number == USER), None)

    @property
    def is_user_in_doubt(self) -> bool:
        return not self.user or self.user.life.is_still or self._user_unlikeness >= FAMILIAR

    def missed(self, time_s: float) -> list[Track]:
        numbered = [track for track in self.tracks if track.number is not None]
        return [track for track in numbered if 0 < time_s - track.seen_s < MISSED_FOR_S]

    def name_in_still(self, found: Sequence[Found]) -> list[Face]:
        """Those with a profile, then the rest from the largest. Nothing is remembered."""
        limit = SAME if self._everyone else OTHER  # a lone face is most likely the owner's
        numbers = pair_off(
            (distance, face, number)
            for face in found
            for number, owner in enumerate(self._owners)
            if (distance := owner.distance(face.signature)) < limit
        )
        strangers = [face for face in found if face not in numbers]
        numbers |= zip(strangers, count(len(self._owners)), strict=False)
        faces = [
            Face(mesh=face.mesh, person=number, signature=face.signature if self._owners else None)
            for face, number in sorted(numbers.items(), key=lambda pair: pair[1])
        ]
        return faces if self._everyone else faces[:1]

    def keep_in_view(self, tracks: Iterable[Track]) -> None:
        """The rest are lost. One frame's glimpse, perhaps of a hand, names nobody."""
        kept = list(tracks)
        for track in self.in_view:
            if track not in kept and track.frames == 1 and not track.has_profile:
                self.tracks.remove(track)
        self.in_view = kept

    def admit(self, found: Sequence[Found], time_s: float) -> list[Track]:
        """Brings the faces of a search into view, on their old tracks or on new ones."""
        returning = pair_off(
            (track.distance(face), face, track)
            for face in found
            for track in self.tracks
            if track not in self.in_view and self._could_be(track, face, time_s)
        )
        admitted = []
        for face in found:
            if face in returning or not self._may_be_emerging(face, time_s):
                admitted.append(returning.get(face) or self._new_track())
                admitted[-1].begin(face, time_s)
                self.in_view.append(admitted[-1])
        return admitted

    def recognise_late(self, time_s: float) -> None:
        """A face that came in poor light, or turned away, may prove to be one that is known."""
        returning = pair_off(
            (absent.distance(track.sighting), track.sighting, absent)
            for track in self.in_view
            if track.was_just_checked and not track.is_expected
            for absent in self.tracks
            if absent not in self.in_view
            and (track.number is None or absent.is_expected)
            and not track.has_met(absent)
            and absent.could_be(track.sighting, time_s)
        )
        for track in list(self.in_view):
            if known := returning.get(track.sighting):
                known.begin(track.sighting, time_s)
                self.in_view[self.in_view.index(track)] = known
                self.tracks.remove(track)

    def review_the_user(self) -> None:
        """The first face may have been a photo, or someone who only resembles the owner."""
        user = self.user
        if user is None:
            return
        if user in self.in_view and user.was_just_checked:
            self._user_unlikeness = min(self._user_unlikeness, self._unlike_the_profile(user))
        for rival in self.in_view:
            is_due = rival.was_just_checked or not self._owners
            if rival.has_profile or not (is_due and rival.has_met(user)):
                continue
            unlikeness = self._unlike_the_profile(rival)
            outlives = rival.life.outlives(user.life) and unlikeness < OTHER
            is_likelier = unlikeness < FAMILIAR <= self._user_unlikeness and rival.life.is_living
            if outlives or is_likelier:
                rival.succeed(user, self._owners[USER] if self._owners else Gallery())
                self._user_unlikeness = unlikeness
                return

    def confirm_user(self) -> int:
        """The number of the face that is taken for the user, on a stricter test.

        One that has never looked much like the profile gives up number 0 for one of its own.
        """
        user = self.user
        if not (user and user.has_profile and SAME <= self._user_unlikeness < math.inf):
            return USER
        user.number, user.has_profile = next(self._numbers), False
        user.gallery = Gallery(user.sighting.signature[None])
        self.tracks.append(Track(USER, self._owners[USER].signatures))
        self._user_unlikeness = math.inf
        return user.number

    def number(self, reported: Sequence[Track]) -> None:
        """Those without one get the next, and all in view remember who was there with them."""
        for track in reported:
            if track.number is None:
                track.number = next(self._numbers)
        numbers = {track.number for track in self.in_view if track.number is not None}
        for track in self.in_view:
            track.seen_beside |= numbers - {track.number}

    def _could_be(self, track: Track, face: Found, time_s: float) -> bool:
        is_first_face = not (self._everyone or any(known.last for known in self.tracks))
        if is_first_face:  # most likely the owner's, however the light has changed
            return track.distance(face) < OTHER
        return track.could_be(face, time_s)

    def _may_be_emerging(self, face: Found, time_s: float) -> bool:
        """Someone who comes out from behind another cannot be known until they are clear."""
        missed = self.missed(time_s)
        in_front = [track for track in self.in_view if face.touches(track.sighting)]
        lost_here = [track for track in missed if face.touches(track.sighting)]
        return bool(missed and in_front) or len(lost_here) > 1

    def _new_track(self) -> Track:
        absent = [track for track in self.tracks if track not in self.in_view]
        strangers = [track for track in absent if not track.is_expected]
        if len(strangers) >= MOST_REMEMBERED:
            self.tracks.remove(min(strangers, key=lambda track: track.seen_s))
        self.tracks.append(Track(None if self.user else USER))
        return self.tracks[-1]

    def _unlike_the_profile(self, track: Track) -> float:
        return self._owners[USER].distance(track.sighting.signature) if self._owners else 0.0
