"""A user made of real frames: told where to look, it shows the still that looks nearest to there.

One look is one still with fresh sensor noise, so the error of a fixation lasts as it does in life.
A still is not used again until most others have been, and a calibration's stills never are.
"""

import math
import time
from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np
from people import Person

from gazeline.core.picture import Picture
from gazeline.core.points import Point
from gazeline.interact.view import Button, Target, View, Zoom
from gazeline.sources.frame import Frame

REACTION_S = 0.25
RETRY_S = 2.5
NOISE_LEVELS = 2
MOVED_PX = 60
RESTING_STILLS = 150


class ReplayUser:
    def __init__(self, person: Person, rate_hz: float = 15, seed: int = 0) -> None:
        self.person, self.rate_hz, self.time_s = person, rate_hz, 0.0
        self.calibrating = self.finished = False
        self.reserved: set[int] = set()
        self._rng = np.random.default_rng(seed)
        self._recent = deque[int](maxlen=RESTING_STILLS)
        self._noise = self._rng.normal(0, NOISE_LEVELS, (820, 1280, 3)).round().astype(np.int8)
        self._wanted: Point = (-math.inf, 0)
        self._why: object = None
        self._asked_s = 0.0
        self._next: tuple[float, int] | None = None
        self._image = person.image(0)

    def free_stills(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.person.files)), [*self.reserved, *self._recent])

    def show(self, still: int) -> None:
        self._recent.append(still)
        if self.calibrating:
            self.reserved.add(still)
        self._next = (self._next[0] if self._next else self.time_s + REACTION_S), still

    def look_at(
        self, point: Point, why: object = None, retry_s: float = RETRY_S, still: int | None = None
    ) -> None:
        """A new place or `why` is a new look; so is the same one when nothing has come of it."""
        if (
            math.dist(point, self._wanted) > MOVED_PX
            or why != self._why
            or self.time_s - self._asked_s > retry_s
        ):
            self._wanted, self._why, self._asked_s = point, why, self.time_s
            self.show(self.person.nearest(point, self.free_stills()) if still is None else still)

    def frame(self, time_s: float | None = None) -> Frame:
        """The next frame, on simulated time unless given."""
        self.time_s = self.time_s + 1 / self.rate_hz if time_s is None else time_s
        if self._next and self.time_s >= self._next[0]:
            self._image = self.person.image(self._next[1])
            self._next = None
        top = self._rng.integers(100)
        noisy = cv2.add(self._image, self._noise[top : top + 720], dtype=cv2.CV_8U)
        return Frame(Picture.of(noisy), self.time_s)

    def rest(self, interval_s: float) -> None:
        """As a live source, it has nothing to save."""

    def __iter__(self) -> Iterator[Frame]:
        while not self.finished:
            time.sleep(max(0, self.time_s + 1 / self.rate_hz - time.perf_counter()))
            yield self.frame(time.perf_counter())

    def aim_at(self, view: View, target: Point) -> None:
        """At the target or, in a zoom, at its image; at Cancel if the zoom has lost it."""
        zoom = view.find(Zoom)
        if zoom is None:
            self.look_at(target, "aim")
            return
        size = np.array(self.person.screen.size_px)
        x, y = shown = size / 2 + np.subtract(target, zoom.centre) * zoom.factor
        visible = (shown >= 0).all() and (shown <= size).all()
        self.look_at((x, y) if visible else view.find(Button).box.centre, zoom)

    def choose(self, view: View, action: str) -> bool:
        """Works its way through the menu to the action. True once the view is no menu."""
        buttons = {button.key: button for button in view.all(Button)}
        if dot := view.find(Target):
            self.look_at(dot.point, "dot", retry_s=5 if self.calibrating else RETRY_S)
        elif button := buttons.get(action) or buttons.get("close") or buttons.get("tab"):
            self.look_at(button.box.centre, button.key)
        else:
            return True
        return False
