"""What should be on the screen. The logic makes these; a window only draws them.

Places are in the tracker's screen pixels.
"""

from dataclasses import dataclass
from typing import Literal, TypeVar

from gazeline.core.arrays import Image
from gazeline.core.points import Point

Tone = Literal["plain", "on", "alarm", "grey", "blue", "green"]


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

    def nearest(self, point: Point) -> Point:
        return (
            min(max(point[0], self.x), self.x + self.width),
            min(max(point[1], self.y), self.y + self.height),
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
class Backdrop:
    """Covers the desktop."""

    is_alarm: bool = False


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Banner:
    """A strip at the top of the screen."""

    text: str


@dataclass(frozen=True, kw_only=True)
class Button:
    key: str
    box: Box
    label: str = ""
    detail: str = ""
    icon: str = ""
    tone: Tone = "plain"
    is_lit: bool = False
    """The gaze may be on it."""
    progress: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Tab:
    """A slim strip at a side of the screen."""

    box: Box
    label: str
    is_on: bool = False
    progress: float = 0.0


@dataclass(frozen=True)
class Caption:
    """Words in a place of their own."""

    box: Box
    title: str
    text: str = ""
    is_large: bool = False
    """To be read from across a room."""


@dataclass(frozen=True)
class Target:
    """A dot to look at."""

    point: Point
    progress: float = 0.0
    caption: str = ""


@dataclass(frozen=True)
class Ring:
    """A dwell under way."""

    point: Point
    progress: float = 0.0


@dataclass(frozen=True)
class Marker:
    """Where the gaze is."""

    point: Point


@dataclass(frozen=True)
class Miss:
    """A target of a check, and where the gaze fell."""

    target: Point
    gaze: Point


@dataclass(frozen=True, kw_only=True)
class Zoom:
    """The desktop, magnified, with its point `centre` shown `at` a place on the screen."""

    centre: Point
    at: Point
    factor: float
    of: "View | None" = None
    """In place of the desktop."""

    def shown(self, point: Point) -> Point:
        x, y = (self.at[n] + (point[n] - self.centre[n]) * self.factor for n in range(2))
        return x, y

    def behind(self, place: Point) -> Point:
        x, y = (self.centre[n] + (place[n] - self.at[n]) / self.factor for n in range(2))
        return x, y


@dataclass(frozen=True, eq=False)
class Preview:
    """The camera's picture."""

    image: Image
    is_in_corner: bool = False


@dataclass(frozen=True, eq=False)
class Filling:
    """A picture that fills the screen."""

    image: Image


Thing = (
    Backdrop
    | Title
    | Text
    | Banner
    | Caption
    | Button
    | Tab
    | Target
    | Ring
    | Marker
    | Miss
    | Zoom
    | Preview
    | Filling
)
T = TypeVar("T", bound=Thing)


@dataclass(frozen=True, init=False)
class View:
    """Things to draw, the last on top. A None among them is left out.

    >>> View(Banner("Click"), None).find(Banner)
    Banner(text='Click')
    """

    things: tuple[Thing, ...]

    def __init__(self, *things: Thing | None) -> None:
        object.__setattr__(self, "things", tuple(thing for thing in things if thing))

    def plus(self, *things: Thing | None) -> "View":
        return View(*self.things, *things)

    def all(self, kind: type[T]) -> list[T]:
        return [thing for thing in self.things if isinstance(thing, kind)]

    def find(self, kind: type[T]) -> T | None:
        return next(iter(self.all(kind)), None)


def page(title: str = "", text: str = "") -> View:
    """Words on a backdrop."""
    return View(Backdrop(), Title(title) if title else None, Text(text) if text else None)
