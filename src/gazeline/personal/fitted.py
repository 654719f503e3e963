"""A profile in use: its correction, and the looks that it learns as it goes."""

from dataclasses import replace

from gazeline.model.reader import Reader
from gazeline.personal.correction import Correction
from gazeline.personal.fit_watch import FitWatch
from gazeline.personal.looks import Look
from gazeline.personal.profile import Profile


class Fitted:
    def __init__(self, profile: Profile, reader: Reader) -> None:
        self._reader = reader
        self._fit(profile.read_by(reader))
        self.watch = FitWatch(self.profile)

    def learn(self, look: Look) -> bool:
        """False, and nothing changes, if the eyes plainly looked elsewhere."""
        is_admitted = self.watch.admits(look, self.correction.miss_rad(look))
        if is_admitted:
            self._add(look)
        return is_admitted

    def recentre(self, first: Look, second: Look) -> None:
        """On two looks that agree on a shift."""
        self._add(replace(first, kind="recentre"))
        self._add(replace(second, kind="click"))

    def _add(self, look: Look) -> None:
        self._fit(self.profile.with_look(look))
        if look.kind == "recentre":
            self.watch = FitWatch(self.profile)

    def _fit(self, profile: Profile) -> None:
        self.profile = profile
        self.correction = Correction(profile.looks, profile.method, self._reader)
