"""The parts that every interaction is built from.

An interaction is a generator: it yields what to show, and is sent the next moment. So it reads
from top to bottom, runs as well on simulated time, and can be dropped at any point.
"""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gazeline.api.live import Tick
from gazeline.geometry.screen import Screen
from gazeline.movements.smoothing import Point
from gazeline.personal.profile import Profile
from gazeline.pointer.dwell import Dwell
from gazeline.pointer.settings import Settings
from gazeline.pointer.view import Box, Button, View
from gazeline.tracker import Tracker

T = TypeVar("T")
OFF_SCREEN_MM = 45.0
"""A gaze up to this far outside the screen counts as on its edge; farther, as looking away."""
SETTLE_S = 0.4


@dataclass(frozen=True)
class Moment:
    time_s: float
    tick: Tick
    point: Point | None = None
    """The smoothed gaze, held to the screen; None unless it can be trusted."""
    pressed: bool = False
    """A switch, a key or a long blink."""
    clicked: Point | None = None
    cursor: Point | None = None
    typed: str = ""
    """These three come only from a window that takes the mouse and the keyboard."""


Flow = Generator[View, Moment, T]


@dataclass
class Stage:
    """What interactions act on."""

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

    def on_screen(self, point: Point) -> Point | None:
        width, height = self.screen.size_px
        held = min(max(point[0], 0), width - 1), min(max(point[1], 0), height - 1)
        return held if math.dist(point, held) <= self.px(OFF_SCREEN_MM) else None

    def signal(self) -> None:
        if self.settings.sounds:
            self.chime()


def wait(view: View, duration_s: float) -> Flow[Moment]:
    start_s = (moment := (yield view)).time_s
    while moment.time_s - start_s < duration_s:
        moment = yield view
    return moment


def button_at(buttons: Sequence[Button], point: Point | None) -> Button | None:
    return next((b for b in buttons if point and (b.reach or b.box).holds(point)), None)


class Buttons:
    """Dwell on a set of buttons; a press or a click chooses at once."""

    def __init__(self, buttons: Sequence[Button], dwell_s: float, spent: str | None = None) -> None:
        self._buttons = buttons
        self._dwell = Dwell[str](dwell_s, spent=spent)
        self.under: Button | None = None

    @property
    def shown(self) -> tuple[Button, ...]:
        dwell = self._dwell
        return tuple(
            replace(b, progress=dwell.progress) if b.key == dwell.thing else b
            for b in self._buttons
        )

    def update(self, moment: Moment) -> str | None:
        if clicked := button_at(self._buttons, moment.clicked):
            return clicked.key
        self.under = button_at(self._buttons, moment.point)
        key = self.under.key if self.under else ""
        fired = self._dwell.update(moment.time_s, key if moment.point else None)
        return key if key and (fired or moment.pressed) else None


def choose(
    stage: Stage, page: View, patience_s: float = math.inf, spent: str | None = None
) -> Flow[str | None]:
    """The key of the page's button that is chosen; None if that takes too long."""
    buttons = Buttons(page.buttons, stage.settings.dwell_s, spent)
    start_s = (moment := (yield page)).time_s
    while (waited_s := moment.time_s - start_s) < patience_s:
        if (waited_s > SETTLE_S or moment.clicked) and (key := buttons.update(moment)):
            stage.signal()
            return key
        moment = yield replace(page, buttons=buttons.shown)
    return None
