"""What interactions act on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.interact.settings import Settings
from gazeline.interact.view import Box
from gazeline.personal.profile import Profile
from gazeline.tracking.tracker import Tracker

OFF_SCREEN_MM = 45.0
"""A gaze up to this far outside the screen counts as on its edge; farther, as looking away."""


@dataclass
class Stage:
    tracker: Tracker
    settings: Settings = field(default_factory=Settings)
    keep: Callable[[Profile, bool], None] = lambda profile, is_new: None
    """Stores a profile: a new calibration, or the present one with more looks."""
    chime: Callable[[], None] = lambda: None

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
        return min(max(point[0], 0), width - 1), min(max(point[1], 0), height - 1)

    def on_screen(self, point: Point) -> Point | None:
        held = self.held_to_screen(point)
        return held if math.dist(point, held) <= self.px(OFF_SCREEN_MM) else None

    def signal(self) -> None:
        if self.settings.sounds:
            self.chime()

    def keep_profile(self, is_new: bool = False) -> None:
        """The tracker's, unless it is a guest's: the owner's must stay whole."""
        if self.tracker.profile and not self.tracker.has_guest:
            self.keep(self.tracker.profile, is_new)
