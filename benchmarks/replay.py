"""A user made of real frames: told where to look, it shows the still that looks nearest to there.

One look is one still with fresh sensor noise, so the error of a fixation lasts as it does in life.
A still is not used again until many others have been, and a calibration's stills never are.
"""

import cmath
import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from people import Person

from gazeline.core.arrays import Array, Image
from gazeline.core.picture import Picture
from gazeline.core.points import Point
from gazeline.sources.frame import Frame

RETRY_S = 2.5
NOISE_LEVELS = 2
MOVED_MM = 13.0
RESTING_STILLS = 150
BLINK_EVERY_S, BLINK_S = (2.0, 6.0), (0.1, 0.25)
DRIFT_GROWS_S, DRIFT_TURNS_S = 120.0, 1200.0


@dataclass(frozen=True, kw_only=True)
class Habits:
    reaction_s: tuple[float, float] = (0.25, 0.25)
    """Before every move of the eyes, also after something that they are following."""
    blinks: bool = False
    drift_mm: float = 0.0
    """The offset grows to this after the calibration, and then slowly goes round."""
    stray_mm: float = 0.0
    """The standard deviation of a further error in each look, as a harder face would have."""


PLAIN = Habits()
LIFELIKE = Habits(reaction_s=(0.25, 0.6), blinks=True, drift_mm=20)
SLOW = replace(LIFELIKE, reaction_s=(1.1, 1.5))


class Eyes:
    """When the eyes move and blink, and how far off they seem. `land` shows it."""

    def __init__(self, px_per_mm: float, rate_hz: float, habits: Habits, seed: int) -> None:
        self.px_per_mm, self.rate_hz, self.habits, self.time_s = px_per_mm, rate_hz, habits, 0.0
        self.rng = np.random.default_rng(seed)
        self.calibrating = False
        self.offset_mm: Point = (0.0, 0.0)
        """On top of the drift, as after a knock to the camera."""
        self.due_s: float | None = None
        self.landed_s = 0.0
        self.at: Point = (0.0, 0.0)
        """Where it means to be looking."""
        self._wanted: Point = (-math.inf, 0)
        self._why: object = None
        self._asked_s = self._calibrated_s = 0.0
        self._blink_s = 3.0, 3.2
        self._heading = self.rng.uniform(0, math.tau)

    def land(self, point: Point) -> None:
        raise NotImplementedError

    def jump_to(self, point: Point) -> None:
        """At once, as the eyes do when nothing prompts them."""
        since_s = self.time_s - self._calibrated_s
        size_mm = self.habits.drift_mm * min(since_s / DRIFT_GROWS_S, 1)
        drift = cmath.rect(size_mm, self._heading + math.tau * since_s / DRIFT_TURNS_S)
        off_mm = np.add(self.offset_mm, (drift.real, drift.imag))
        if self.habits.stray_mm:
            off_mm += self.rng.normal(0, self.habits.stray_mm, 2)
        x, y = off_mm * self.px_per_mm + point
        self._wanted = self.at = point
        self.due_s, self.landed_s = None, self.time_s
        self.land((x, y))

    def look_at(self, point: Point, why: object = None, retry_s: float = RETRY_S) -> None:
        """A new place or `why` is a new look; so is the same one when nothing has come of it."""
        has_moved = math.dist(point, self._wanted) > MOVED_MM * self.px_per_mm
        if has_moved or why != self._why or self.time_s - self._asked_s > retry_s:
            if self.due_s is None or why != self._why:
                self.due_s = self.time_s + self.rng.uniform(*self.habits.reaction_s)
            self._wanted, self._why, self._asked_s = point, why, self.time_s

    def look_again(self, point: Point) -> None:
        self.look_at(point, self._why, retry_s=-1)

    def advance(self, time_s: float | None = None) -> bool:
        """To the next frame, on simulated time unless given. True in a blink."""
        self.time_s = self.time_s + 1 / self.rate_hz if time_s is None else time_s
        if self.calibrating or not self._calibrated_s:
            self._calibrated_s = self.time_s
        if self.due_s is not None and self.time_s >= self.due_s:
            self.jump_to(self._wanted)
        if self.time_s > self._blink_s[1]:
            start_s = self.time_s + self.rng.uniform(*BLINK_EVERY_S)
            self._blink_s = start_s, start_s + self.rng.uniform(*BLINK_S)
        return self.habits.blinks and self.time_s >= self._blink_s[0]


def with_shut_eyes(image: Image, corners_px: Array) -> Image:
    """Skin over each eye, and a line of lashes. The corners come in pairs."""
    image = image.copy()
    for first, second in corners_px.reshape(2, 2, 2):
        (x, y), width = ((first + second) / 2).astype(int).tolist(), math.dist(first, second)
        skin = image[min(y + round(0.7 * width), len(image) - 1), x].tolist()
        lid, lashes = (np.multiply(axes, width).astype(int) for axes in ((0.7, 0.36), (0.5, 0.12)))
        cv2.ellipse(image, (x, y - 2), lid.tolist(), 0, 0, 360, skin, -1)
        cv2.ellipse(image, (x, y + 1), lashes.tolist(), 0, 0, 180, (20, 20, 20), 3)
    return image


class ReplayUser(Eyes):
    def __init__(
        self,
        person: Person,
        rate_hz: float = 15,
        seed: int = 0,
        habits: Habits = PLAIN,
        frame_px: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(float(person.screen.px_per_mm[0]), rate_hz, habits, seed)
        self.person, self.finished, self.is_dozing = person, False, False
        self.reserved: set[int] = set()
        self._recent = deque[int](maxlen=min(RESTING_STILLS, len(person.files) // 5))
        self._frame_px, self._top = frame_px, 0
        self._show(0)
        height, width = self._image.shape[:2]
        noise = self.rng.normal(0, NOISE_LEVELS, (height + 100, width, 3))
        self._noise = noise.round().astype(np.int8)

    def free_stills(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.person.files)), [*self.reserved, *self._recent])

    def land(self, point: Point) -> None:
        still = self.person.nearest(point, self.free_stills())
        self._recent.append(still)
        if self.calibrating:
            self.reserved.add(still)
        self._show(still)

    def _show(self, still: int) -> None:
        self._still, self._shut = still, None
        self._image = self._shrunk(self.person.image(still))

    def _shrunk(self, image: Image) -> Image:
        if self._frame_px is None:
            return image
        return cv2.resize(image, self._frame_px, interpolation=cv2.INTER_AREA)

    def frame(self, time_s: float | None = None) -> Frame:
        is_shut = self.advance(time_s) or self.is_dozing
        if is_shut and self._shut is None:
            corners_px = self.person.landmarks_px[self._still, :4]
            self._shut = self._shrunk(with_shut_eyes(self.person.image(self._still), corners_px))
        self._top = top = (self._top + self.rng.integers(1, 100)) % 100  # never the same twice
        image = self._shut if is_shut else self._image
        noisy = cv2.add(image, self._noise[top : top + len(image)], dtype=cv2.CV_8U)
        return Frame(Picture.of(noisy), self.time_s)

    def rest(self, interval_s: float) -> None:
        """As a live source, it has nothing to save."""

    def __iter__(self) -> Iterator[Frame]:
        while not self.finished:
            time.sleep(max(0, self.time_s + 1 / self.rate_hz - time.perf_counter()))
            yield self.frame(time.perf_counter())
