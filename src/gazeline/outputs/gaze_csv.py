"""gaze.csv: writing it row by row, and reading it back."""

import csv
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO, cast, get_args

from gazeline.sample import Eye, Sample, Status
from gazeline.tables import Row, Table, as_text

GAZE = ["gaze_pitch_deg", "gaze_yaw_deg"]
DIRECTION = ["direction_x", "direction_y", "direction_z"]
ORIGIN = ["origin_x_mm", "origin_y_mm", "origin_z_mm"]
SCREEN = ["screen_x_px", "screen_y_px"]
HEAD = ["head_pitch_deg", "head_yaw_deg", "head_roll_deg"]
EYE = ["pitch_deg", "yaw_deg", "openness", "x_mm", "y_mm", "z_mm"]
COLUMNS = [
    *("frame", "time_s", "file", "status"),
    *(GAZE + DIRECTION + ORIGIN + SCREEN + HEAD),
    "confidence",
    *(f"{side}_{name}" for side in ("left", "right") for name in EYE),
    "person",
]
DEGREES = 180 / math.pi


def cells(values: Iterable[float] | None, count: int, digits: int, factor: float = 1) -> list[str]:
    return [""] * count if values is None else [f"{value * factor:z.{digits}f}" for value in values]


def eye_cells(eye: Eye | None) -> list[str]:
    if eye is None:
        return [""] * len(EYE)
    return [*cells(eye.gaze_rad, 2, 2, DEGREES), f"{eye.openness:.2f}", *cells(eye.centre_mm, 3, 1)]


class GazeWriter:
    """Each row is flushed, so an interrupted run keeps what it had."""

    def __init__(self, file: TextIO, more_columns: Iterable[str] = ()) -> None:
        self._file = file
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow([*COLUMNS, *more_columns])

    def write(self, sample: Sample, *more: str | float) -> None:
        self._writer.writerow(
            [
                sample.frame,
                "" if sample.time_s is None else f"{sample.time_s:z.6f}",
                as_text(sample.file or ""),
                sample.status,
                *cells(sample.gaze_rad, 2, 4, DEGREES),
                *cells(sample.direction, 3, 6),
                *cells(sample.origin_mm, 3, 2),
                *cells(sample.screen_px, 2, 2),
                *cells(sample.head_rad, 3, 2, DEGREES),
                f"{sample.confidence:.4f}" if sample.status == "ok" else "",
                *eye_cells(sample.left),
                *eye_cells(sample.right),
                sample.person,
                *(as_text(cell) if isinstance(cell, str) else cell for cell in more),
            ]
        )
        self._file.flush()


def values(row: Row, columns: list[str], factor: float = 1) -> tuple | None:
    found = [row.optional(column) for column in columns]
    return None if None in found else tuple(value / factor for value in cast(list[float], found))


def read_eye(row: Row, side: str) -> Eye | None:
    names = [f"{side}_{name}" for name in EYE]
    centre = values(row, names[3:])
    return (
        centre and Eye(centre, row.optional(names[2]) or 0, values(row, names[:2], DEGREES))
    ) or None


def read_rows(path: Path) -> Iterator[tuple[Sample, Row]]:
    """Each sample, with its row for any further columns."""
    for row in Table(path, ["frame", "time_s", "status"]):
        status = row.text("status").lower()
        if status not in get_args(Status):
            raise row.error(f"status is {status!r}; expected one of {', '.join(get_args(Status))}.")
        person = row.optional("person")
        sample = Sample(
            row.whole("frame"),
            row.optional("time_s"),
            row.text("file") or None,
            cast(Status, status),
            values(row, GAZE, DEGREES),
            values(row, DIRECTION),
            values(row, ORIGIN),
            values(row, SCREEN),
            values(row, HEAD, DEGREES),
            row.optional("confidence") or 0.0,
            read_eye(row, "left"),
            read_eye(row, "right"),
            None if person is None else int(person),
        )
        yield sample, row
