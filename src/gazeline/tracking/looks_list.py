"""looks.csv: where the person was looking, in which picture or at what time."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.tables import Row, Table
from gazeline.geometry.screen import Screen

ON_SCREEN, IN_ROOM = ["x_px", "y_px"], ["x_mm", "y_mm", "z_mm"]
MAX_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Listed:
    target_mm: Array
    file: Path | None = None
    time_s: float = 0.0
    end_s: float = math.nan


def target_on_screen(row: Row, screen: Screen) -> Array:
    point = np.array([row.number(column) for column in ON_SCREEN])
    if np.abs(point / screen.size_px - 0.5).max() > 0.505:
        raise row.error(
            "the target ({:g}, {:g}) is off the screen, which is {}x{} pixels.".format(
                *point, *screen.size_px
            )
        )
    return screen.in_camera(point)


def picture_of(row: Row) -> Path:
    name, path = row.text("file"), row.file("file")
    if path.is_file():
        return path
    raise row.error(f"the picture {name} is missing." if name else "file is empty.")


def timed(target_mm: Array, row: Row) -> Listed:
    time_s, end_s = row.number("time_s"), row.optional("end_s")
    if end_s is not None and end_s <= time_s:
        raise row.error("end_s must come after time_s.")
    return Listed(target_mm, time_s=time_s, end_s=math.nan if end_s is None else end_s)


def wrong_unit(largest: float, in_room: bool) -> str | None:
    """From the largest number among the targets."""
    if in_room:
        return "metres, not millimetres" if 0 < largest <= 5 else None
    if 0 < largest <= 1:
        return "fractions of the screen, not pixels"
    return "percent of the screen, not pixels" if 0 < largest <= 100 else None


def read_looks(path: Path, screen: Screen | None, with_video: bool) -> list[Listed]:
    table = Table(
        path, *([key, *place] for key in ("file", "time_s") for place in (ON_SCREEN, IN_ROOM))
    )
    if with_video and "time_s" not in table.columns:
        raise GazelineError(f"{path} needs a time_s column to go with a video.")
    if not with_video and "file" not in table.columns:
        raise GazelineError(f"{path} lists times, so it needs --video.")
    in_room = set(IN_ROOM) <= table.columns.keys() and not (screen and "x_px" in table.columns)
    if not in_room and screen is None:
        raise GazelineError(
            f"{path} gives targets in pixels, so the screen's size_px and size_mm are needed. "
            "Give them with --setup; `gazeline setup screen` writes such a file."
        )
    looks, largest = [], 0.0
    for row in table.at_most(MAX_ROWS):
        if screen and not in_room:
            target = target_on_screen(row, screen)
        else:
            target = np.array([row.number(column) for column in IN_ROOM])
        largest = max(
            largest, *(abs(row.number(name)) for name in (IN_ROOM if in_room else ON_SCREEN))
        )
        looks.append(timed(target, row) if with_video else Listed(target, picture_of(row)))
    if not looks:
        raise GazelineError(f"{path} lists no looks.")
    if units := wrong_unit(largest, in_room):
        raise GazelineError(f"The targets in {path} seem to be in {units}.")
    return sorted(looks, key=lambda look: look.time_s)
