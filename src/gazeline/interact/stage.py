"""What interactions act on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.interact.drift import Drift
from gazeline.interact.flow import Moment
from gazeline.interact.settings import Settings
from gazeline.interact.view import Box
from gazeline.personal.profile import Profile
from gazeline.tracking.tracker import Tracker

OFF_SCREEN_MM = 45.0
"""A gaze up to this far outside the screen counts as on its edge; farther, as looking away."""
UNKNOWN_ERROR_MM = 35.0
SETTLED_S = 0.25


@dataclass
class Stage:
    tracker: Tracker
    settings: Settings = field(default_factory=Settings)
    keep: Callable[[Profile, bool], None] = lambda profile, is_new: None
    """Stores a profile: a new calibration, or the present one with more looks."""
    chime: Callable[[], None] = lambda: None
    has_desktop: Callable[[], bool] = lambda: True
    """Whether the window has the picture that a zoom shows."""
    command: str = "point"
    """The one that is running, and would start at login."""
    may_suit_pace: bool = True
    reactions_s: list[float] = field(default_factory=list)
    """How long the eyes took to set out for each dot of the last calibration."""
    _drift: Drift | None = None

    @property
    def screen(self) -> Screen:
        assert self.tracker.screen
        return self.tracker.screen

    @property
    def whole(self) -> Box:
        return Box(0, 0, *self.screen.size_px)

    def px(self, length_mm: float) -> float:
        return length_mm * float(self.screen.px_per_mm[0])

    def at(self, fraction: Point) -> Point:
        return fraction[0] * self.screen.size_px[0], fraction[1] * self.screen.size_px[1]

    def held_to_screen(self, point: Point) -> Point:
        width, height = self.screen.size_px
        return Box(0, 0, width - 1, height - 1).nearest(point)

    def on_screen(self, point: Point) -> Point | None:
        held = self.held_to_screen(point)
        return held if math.dist(point, held) <= self.px(OFF_SCREEN_MM) else None

    @property
    def drift(self) -> Drift:
        if self._drift is None:
            profile = self.tracker.profile
            error_mm = profile.quality.error_mm if profile else None
            self._drift = Drift(error_mm or UNKNOWN_ERROR_MM)
        return self._drift

    def forget_drift(self) -> None:
        """For when the profile has changed at a stroke."""
        self._drift = None

    def _place(self, point: Point) -> Point:
        """From -1 to 1."""
        (x, y), (width, height) = self.held_to_screen(point), self.screen.size_px
        return 2 * x / width - 1, 2 * y / height - 1

    def without_drift(self, gaze: Point) -> Point:
        x, y = self._drift.shift_mm(self._place(gaze)) if self._drift else (0, 0)
        return gaze[0] + self.px(x), gaze[1] + self.px(y)

    def confirm(self, target: Point, moment: Moment) -> None:
        """The eyes were on the target then. A short look counts less, as it may fall short."""
        if moment.stay and moment.point:
            x, y = ((target[n] - moment.stay.point[n]) / self.px(1) for n in range(2))
            weight = min(moment.stay.for_s / SETTLED_S, 1)
            self.drift.learn(moment.tick.time_s, self._place(target), (x, y), weight)

    def use(self, settings: Settings) -> None:
        self.settings, self.tracker.eyes = settings, settings.eyes

    def change(self, settings: Settings) -> None:
        self.use(settings)
        settings.save()

    def signal(self) -> None:
        if self.settings.sounds:
            self.chime()

    def keep_profile(self, is_new: bool = False) -> None:
        """The tracker's, unless it is a guest's: the owner's must stay whole."""
        if self.tracker.profile and not self.tracker.has_guest:
            self.keep(self.tracker.profile, is_new)
