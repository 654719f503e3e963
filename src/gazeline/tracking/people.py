"""The Person behind each face's number, and which of them is the user."""

from collections.abc import Sequence
from dataclasses import replace

from gazeline.core.picture import Picture
from gazeline.face.register import MOST_REMEMBERED
from gazeline.face.track import USER, Face
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reader
from gazeline.personal.profile import Profile, expected_error_deg
from gazeline.tracking.observation import Observation
from gazeline.tracking.person import Eyes, Person
from gazeline.tracking.sample import Sample


class People:
    """A guest is an unrecognised face that acts as the user, until the owner's is seen again.

    A guest has a profile of their own, so nothing that they do reaches the owner's.
    """

    def __init__(
        self, reader: Reader, setup: Setup, profiles: Sequence[Profile], everyone: bool
    ) -> None:
        self._reader, self._setup, self._everyone = reader, setup, everyone
        self._owners = [Person.with_profile(reader, setup, profile) for profile in profiles]
        self._owners = self._owners or [Person(reader, setup)]
        self._strangers: dict[int, Person] = {}
        self.guest: int | None = None

    @property
    def user(self) -> Person:
        return self[USER if self.guest is None else self.guest]

    def __getitem__(self, number: int) -> Person:
        if number < len(self._owners):
            return self._owners[number]
        # The dictionary stays in the order of last use.
        is_known = number in self._strangers
        self._strangers[number] = self._strangers.pop(number) if is_known else self._stranger()
        if len(self._strangers) > 2 * MOST_REMEMBERED:
            del self._strangers[next(old for old in self._strangers if old != self.guest)]
        return self._strangers[number]

    def _stranger(self) -> Person:
        owner = self._owners[USER]
        if self._everyone:
            return Person(self._reader, self._setup.over(owner.setup), is_borrowed=True)
        # A lone stranger is often the user in other light, whom the profile still serves best.
        return Person(self._reader, owner.setup, owner.fitted, is_borrowed=True)

    def admit(self, number: int, profile: Profile) -> Person:
        """As the guest."""
        if self.guest is not None:
            del self._strangers[self.guest]
        self.guest = number
        self._strangers[number] = Person.with_profile(self._reader, self._setup, profile)
        return self._strangers[number]

    def observe(
        self, picture: Picture, faces: Sequence[Face], blank: Sample, eyes: Eyes
    ) -> list[Observation]:
        if self.guest is not None and any(face.person == USER for face in faces):
            del self._strangers[self.guest]
            self.guest = None
        people, found = [self[face.person] for face in faces], []
        for person, face in zip(people, faces, strict=True):
            number = USER if face.person == self.guest else face.person
            found.append(person.observe(picture, face, replace(blank, person=number), eyes))
        samples = [seen.sample for seen in found]
        for n, person in enumerate(people):
            error_deg = expected_error_deg(person.profile)
            sample = person.contact.added_to(samples[n], samples, error_deg)
            found[n] = replace(found[n], sample=sample)
        return found
