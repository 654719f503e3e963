"""What should be on the screen. The logic makes these; a window only draws them.

Places are in the tracker's screen pixels.
"""

from dataclasses import dataclass
from typing import Literal

from gazeline.arrays import Image
from gazeline.movements.smoothing import Point

Tone = Literal["plain", "on", "grey", "blue", "green"]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Box":
        return cls(centre[0] - width / 2, centre[1] - height / 2, width, height)

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, point: Point) -> bool:
        return (
            self.x <= point[0] <= self.x + self.width and self.y <= point[1] <= self.y + self.height
        )

    def grid(self, columns: int, rows: int) -> list["Box"]:
        """Equal cells, row by row."""
        width, height = self.width / columns, self.height / rows
        return [
            Box(self.x + column * width, self.y + row * height, width, height)
            for row in range(rows)
            for column in range(columns)
        ]


@dataclass(frozen=True)
class Button:
    key: str
    box: Box
    label: str = ""
    detail: str = ""
    icon: str = ""
    tone: Tone = "plain"
    reach: Box | None = None
    """Where the gaze counts as on it, if that is more than what is drawn."""
    progress: float = 0.0


@dataclass(frozen=True)
class Spot:
    point: Point
    progress: float = 0.0


@dataclass(frozen=True)
class Zoom:
    """The desktop around `centre`, magnified to fill the screen."""

    centre: Point
    factor: float


@dataclass(frozen=True)
class View:
    backdrop: bool = False
    """Whether the desktop is covered."""
    title: str = ""
    text: str = ""
    banner: str = ""
    buttons: tuple[Button, ...] = ()
    target: Spot | None = None
    """A dot to look at."""
    ring: Spot | None = None
    """A dwell under way."""
    marker: Point | None = None
    zoom: Zoom | None = None
    preview: Image | None = None
    board: Image | None = None
    """Fills the screen, with the preview small in a corner."""
    misses: tuple[tuple[Point, Point], ...] = ()
    """Each target of a check, and where the gaze fell."""
