"""One frame in, samples out, with no thread and no I/O."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar, cast, get_args

import numpy as np

from gazeline.core.arrays import Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture, Rotate
from gazeline.core.points import Point
from gazeline.face.follow import Follower
from gazeline.face.track import USER, Face
from gazeline.geometry.screen import Screen
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reader
from gazeline.model.runtime import Model
from gazeline.personal.correction import Correction
from gazeline.personal.fitting import fit_profile
from gazeline.personal.looks import Glimpse, Kind, Look
from gazeline.personal.profile import Profile
from gazeline.tracking.observation import Tick
from gazeline.tracking.people import People
from gazeline.tracking.person import Eyes
from gazeline.tracking.sample import Sample

T = TypeVar("T")
Whom = Literal["user", "all"]
Profiles = Profile | str | Path | Sequence[Profile | str | Path] | None


def opened(given: Profiles) -> list[Profile]:
    listed = [given] if isinstance(given, Profile | str | Path) else given or []
    if not all(isinstance(one, Profile | str | Path) for one in listed):
        raise GazelineError("Each profile must be a Profile or its file.")
    distinct = {one if isinstance(one, Profile) else Path(one).resolve() for one in listed}
    if len(distinct) < len(listed):
        raise GazelineError("The same profile is given twice.")
    return [one if isinstance(one, Profile) else Profile.load(one) for one in listed]


def agreed(name: str, given: T | None, in_profiles: list[T], usual: T) -> T:
    if given is not None:
        return given
    if len(set(in_profiles)) > 1:
        raise GazelineError(f"The profiles differ in --{name}. Say how the source is.")
    return in_profiles[0] if in_profiles else usual


class Tracker:
    """Turns frames into samples. It belongs to one thread.

    `profile` is the user's; with `people="all"` it may be a list, whose people are numbered from
    0. `mirrored` says if the source shows a mirror image, and `rotate` by how many
    degrees clockwise to turn it first; by default, both are as in the profile.

    >>> Tracker().process(np.zeros((480, 640, 3), np.uint8), time_s=0.0).status
    'no_face'
    """

    _people: People
    _follower: Follower
    _last: Tick | None

    def __init__(
        self,
        setup: Setup | str | Path | None = None,
        profile: Profiles = None,
        model: Model | str | Path | None = None,
        mirrored: bool | None = None,
        eyes: Eyes = "both",
        people: Whom = "user",
        rotate: int | None = None,
    ) -> None:
        self._given = Setup.load(setup) if isinstance(setup, str | Path) else setup or Setup()
        self.model = model if isinstance(model, Model) else Model(model)
        self.reader, self.eyes, self.people = Reader(self.model), eyes, people
        profiles = opened(profile)
        self._check(profiles)
        self.mirrored = agreed("mirrored", mirrored, [one.mirrored for one in profiles], False)
        turns: list[int] = [one.rotate for one in profiles]
        self.rotate = cast(Rotate, agreed("rotate", rotate, turns, 0))
        if self.rotate not in get_args(Rotate):
            raise GazelineError(f"rotate is {rotate}; choose 90, 180 or 270.")
        self._frames, self._numbers = count(), count(max(1, len(profiles)))
        self.other_profiles, self._is_calibrating = profiles[1:], False
        self._start_with(profiles, self._given)

    def _check(self, profiles: list[Profile]) -> None:
        if self.people not in get_args(Whom):
            raise GazelineError(f"people is {self.people!r}; choose user or all.")
        if len(profiles) > 1 and self.people != "all":
            raise GazelineError("Several profiles need --people all.")
        if self.people == "all" and not self.model.absolute:
            raise GazelineError(
                f"{self.model.name} has no gaze for a face without a profile, so it cannot track "
                "everyone. Choose another --model."
            )

    @property
    def profile(self) -> Profile | None:
        """The user's, with all that it has learned."""
        return self._people.user.profile

    @property
    def correction(self) -> Correction | None:
        fitted = self._people.user.fitted
        return fitted.correction if fitted else None

    @property
    def setup(self) -> Setup:
        """The geometry in use: with a profile, the one that it was made with."""
        return self._people.user.setup

    @property
    def screen(self) -> Screen | None:
        return self._people.user.screen

    @property
    def trouble(self) -> str | None:
        """Why the profile seems to have stopped fitting, if it has."""
        fitted = self._people.user.fitted
        return fitted.watch.trouble if fitted else None

    @property
    def has_guest(self) -> bool:
        """Whether `profile` is an unrecognised face's, and must not replace the owner's."""
        return self._people.guest is not None

    def profile_of(self, person: int | None) -> Profile | None:
        return self._people[person].profile if person else self.profile

    def setup_of(self, person: int | None) -> Setup:
        return self._people[person].setup if person else self.setup

    def process(
        self, image: Image | Picture | None, time_s: float | None = None, file: str | None = None
    ) -> Sample:
        """The user's sample, if they are in view; its `person` says whose it is.

        `image` is BGR or grey. With `time_s` faces are followed; without, it is a still.
        """
        return self.observe(image, time_s, file).sample

    def process_all(
        self, image: Image | Picture | None, time_s: float | None = None, file: str | None = None
    ) -> list[Sample]:
        """With `people="all"`, a sample for each face; with nobody in view, one `no_face`."""
        return list(self.observe(image, time_s, file).samples)

    def observe(
        self, image: Image | Picture | None, time_s: float | None = None, file: str | None = None
    ) -> Tick:
        """The samples, with all else that the frame showed."""
        picture = image if image is None or isinstance(image, Picture) else Picture.of(image)
        return self.estimate(picture, self.locate(picture, time_s), time_s, file)

    def locate(self, picture: Picture | None, time_s: float | None) -> list[Face]:
        """The first half of `observe`, which may run a few frames ahead of `estimate`."""
        if picture is None:
            return []
        if time_s is None:
            return self._follower.in_still(self.upright(picture))
        return self._follower.in_video(self.upright(picture), time_s)

    def estimate(
        self, picture: Picture | None, faces: list[Face], time_s: float | None, file: str | None
    ) -> Tick:
        if not (self.model.absolute or self.profile or self._is_calibrating):
            raise GazelineError(
                f"{self.model.name} compares each frame with reference looks, so it needs a "
                "profile. Make one with `gazeline calibrate`, and give it with --profile."
            )
        blank = Sample(frame=next(self._frames), time_s=time_s, file=file, status="no_face")
        if picture is None:
            self._last = Tick(samples=(replace(blank, status="unreadable"),))
            return self._last
        found = self._people.observe(self.upright(picture), faces, blank, self.eyes)
        samples = tuple(seen.sample for seen in found) or (blank,)
        self._last = Tick(samples=samples, observations=tuple(found), picture=picture)
        return self._last

    def upright(self, picture: Picture) -> Picture:
        """As an upright camera that does not mirror would show it."""
        picture = picture.turned(-self.rotate // 90)
        return picture.mirrored() if self.mirrored else picture

    def look_at(self, target_px: Point, *glimpses: Glimpse, kind: Kind = "calibration") -> Look:
        if self.screen is None:
            raise GazelineError("Targets in pixels need a screen: give its size_px and size_mm.")
        return Look(glimpses, self.screen.in_camera(np.array(target_px, float)), kind)

    def learn(self, target_px: Point, *glimpses: Glimpse, recentre: bool = False) -> bool:
        """Adds a confirmed click, or a recentring, to `profile`; by default from the last frame.

        False, and nothing changes, if the user's eyes were not seen or plainly looked elsewhere.
        """
        fitted = self._people.user.fitted
        if fitted is None:
            raise GazelineError("There is no profile to add to. Calibrate first.")
        if not glimpses and self._last and (seen := self._last.glimpse()):
            glimpses = (seen,)
        if {seen.person for seen in glimpses} != {self._people.guest or USER}:
            return False
        return fitted.learn(
            self.look_at(target_px, *glimpses, kind="recentre" if recentre else "click")
        )

    def recentre_on(self, first: Look, second: Look) -> None:
        """On one face's two looks that agree on a shift. An unrecognised one becomes the guest."""
        assert self.profile and first.person == second.person
        number = first.person or self._follower.register.confirm_user()
        if number not in (USER, self._people.guest):
            self._people.admit(number, self._people[USER].profile or self.profile)
        fitted = self._people[number].fitted
        assert fitted
        fitted.recentre(first, second)

    def profile_from(
        self,
        named: Mapping[Look, str],
        method: str | None = None,
        reader: Reader | None = None,
        set_aside: Sequence[str] = (),
        lag_s: float | None = None,
    ) -> Profile:
        """From looks gathered while `calibrating`. Another thread must bring its own `reader`."""
        setup, reader = self.setup_for_calibration, reader or self.reader
        made = fit_profile(named, setup, reader, method, set_aside, lag_s)
        return replace(made, mirrored=self.mirrored, rotate=self.rotate)

    def use(self, profile: Profile | None) -> None:
        """Go on with another profile for the user, or with none. Faces are met anew."""
        if profile:
            self._start_with([profile, *self.other_profiles], self._given)
        else:
            self._start_with([], self.setup_for_calibration)

    def use_for(self, number: int, profile: Profile) -> None:
        """A new profile of this face's. Unless that is the owner's, it is a guest's."""
        number = number or self._follower.register.confirm_user()
        if number == USER:
            self.use(profile)
        else:
            self._people.admit(number, profile)

    @property
    def setup_for_calibration(self) -> Setup:
        """Today's geometry, not a profile's; but a profile may be all that knows the screen."""
        if self._given.known_screen():
            return self._given
        return Setup(self.setup.screen, self._given.camera)

    @contextmanager
    def calibrating(self, meet_anew: bool = False) -> Iterator[None]:
        """Meanwhile, frames are read with no profile and today's geometry.

        With `meet_anew`, the largest face is followed, whoever the user was. DEANet has no gaze
        of its own without a profile, so the free model's serves to gather the looks.
        """
        before = self._people, self._follower
        everyone = self.people == "all"
        self._people = People(self.reader, self.setup_for_calibration, [], everyone)
        if meet_anew:
            self._follower = Follower([], everyone, self._numbers)
        self._is_calibrating, self._last = True, None
        try:
            yield
        finally:
            self._people, self._follower = before
            self._is_calibrating, self._last = False, None

    def _start_with(self, profiles: list[Profile], setup: Setup) -> None:
        everyone = self.people == "all"
        self._people = People(self.reader, setup, profiles, everyone)
        self._follower = Follower([one.signatures() for one in profiles], everyone, self._numbers)
        self._last = None
