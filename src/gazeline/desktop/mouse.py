"""The desktop's pointer: where it is put, what is held, and whether a hand has moved it."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Literal, Protocol

from gazeline.core.picture import Size
from gazeline.core.points import Point

MouseButton = Literal["left", "right"]
NUDGE = 3.0
LATE_MOVES = 3
"""Some desktops carry a move out a moment late."""


class Waker(Protocol):
    def keep_awake(self, is_wanted: bool) -> None:
        """Called every few seconds. A lock screen is a wall that gaze cannot pass."""

    def close(self) -> None: ...


class Backend(Waker, Protocol):
    """Positions are in the desktop's own units, across all monitors."""

    def trouble(self) -> str | None:
        """Why events would not arrive just now."""

    def position(self) -> Point | None:
        """None where the desktop does not tell."""

    def move(self, x: float, y: float) -> None: ...
    def button(self, which: MouseButton, down: bool) -> None: ...
    def click(self, which: MouseButton, count: int) -> None: ...
    def scroll(self, steps_down: int) -> None: ...


@dataclass(frozen=True)
class Placement:
    """A monitor on the desktop, in the back end's units; left of the primary one, x is negative."""

    corner: Point
    size: Point

    @classmethod
    def of(cls, corner: Point, scaled_size: Point, scaling: float, in_pixels: bool) -> "Placement":
        """From Qt's geometry, whose corners are the desktop's own and whose sizes are scaled."""
        factor = scaling if in_pixels else 1
        return cls(corner, (round(scaled_size[0] * factor), round(scaled_size[1] * factor)))

    def holds(self, point: Point) -> bool:
        return all(0 <= point[n] - self.corner[n] < self.size[n] for n in range(2))


class Mouse:
    def __init__(self, backend: Backend, placement: Placement, size_px: Size) -> None:
        self.backend, self.placement, self._size_px = backend, placement, size_px
        self._expected = backend.position()
        self._put: Point | None = None
        self._lately = deque[Point](maxlen=LATE_MOVES)
        self._holding = False

    def move(self, point_px: Point) -> None:
        corner, size = self.placement.corner, self.placement.size
        x, y = (
            corner[n] + min(max(round(point_px[n] * size[n] / self._size_px[n]), 0), size[n] - 1)
            for n in range(2)
        )
        if (x, y) != self._put:
            self.backend.move(x, y)
            self._put, self._expected = (x, y), self.backend.position()
            self._lately.append((x, y))

    def moved_by_hand(self) -> bool:
        now = self.backend.position()
        if not (now and self._expected) or math.dist(now, self._expected) <= NUDGE:
            return False
        self._expected = now
        if any(math.dist(now, put) <= NUDGE for put in self._lately):
            return False
        self._put = None
        self._lately.clear()
        return True

    def click(self, point_px: Point, which: MouseButton = "left", count: int = 1) -> None:
        self._put = None  # on Wayland, a hand may have moved it unseen
        self.move(point_px)
        self.backend.click(which, count)

    def hold(self, point_px: Point) -> None:
        self._put = None
        self.move(point_px)
        self._holding = True
        self.backend.button("left", True)

    def release(self) -> None:
        if self._holding:
            self._holding = False
            self.backend.button("left", False)
