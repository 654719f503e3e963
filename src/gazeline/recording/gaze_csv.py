"""gaze.csv: writing it row by row, and reading it back."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, cast

from gazeline.core.tables import Row, RowWriter, Table, as_text
from gazeline.movements.attention import Attended
from gazeline.tracking.sample import Eye, Sample, Status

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
OBJECT = ["object", "object_x_mm", "object_y_mm", "object_z_mm", "dwell"]
CONTACT = ["lens_deg", "eye_contact", "looks_at_person"]
REQUIRED = ["frame", "time_s", "status"]
STATUSES = ["ok", "eyes_closed", "eyes_hidden", "no_face", "unreadable"]
ROWS_AT_A_TIME = 250
DEGREES = 180 / math.pi


def cells(values: Iterable[float] | None, count: int, digits: int, factor: float = 1) -> list[str]:
    return [""] * count if values is None else [f"{value * factor:z.{digits}f}" for value in values]


def eye_cells(eye: Eye | None) -> list[str]:
    if eye is None:
        return [""] * len(EYE)
    return [*cells(eye.gaze_rad, 2, 2, DEGREES), f"{eye.openness:.2f}", *cells(eye.centre_mm, 3, 1)]


def object_cells(attended: Attended) -> list[object]:
    if attended.hit is None:
        return [""] * len(OBJECT)
    point_mm = [round(value, 1) for value in attended.hit.point_mm]
    return [as_text(attended.hit.name), *point_mm, int(attended.dwell)]


def contact_cells(sample: Sample) -> list[object]:
    if sample.lens_deg is None:
        return [""] * len(CONTACT)
    return [f"{sample.lens_deg:.2f}", int(bool(sample.eye_contact)), sample.looks_at_person]


class GazeWriter:
    def __init__(self, file: TextIO, has_markers: bool = False, has_scene: bool = False) -> None:
        self._has_markers, self._has_scene = has_markers, has_scene
        self._writer = RowWriter(file)
        optional = [*(["marker"] if has_markers else []), *(OBJECT if has_scene else [])]
        self._writer.write([*COLUMNS, *optional, *CONTACT])

    def write(self, sample: Sample, marker: str = "", attended: Attended | None = None) -> None:
        self._writer.write(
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
                *([as_text(marker)] if self._has_markers else []),
                *(object_cells(attended or Attended()) if self._has_scene else []),
                *contact_cells(sample),
            ]
        )


def vectors(table: Table, rows: list[Row], columns: list[str], factor: float = 1) -> list[Any]:
    """For each row, its numbers in these columns; None unless it has them all."""
    found: Iterable[tuple] = zip(*(table.numbers(rows, column) for column in columns), strict=True)
    if factor == 1:
        return [None if None in one else one for one in found]
    return [None if None in one else tuple([part / factor for part in one]) for one in found]


def read_eyes(table: Table, rows: list[Row], side: str) -> list[Eye | None]:
    names = [f"{side}_{name}" for name in EYE]
    centres, gazes = vectors(table, rows, names[3:]), vectors(table, rows, names[:2], DEGREES)
    return [
        centre and Eye(centre_mm=centre, openness=openness or 0, gaze_rad=gaze)
        for centre, openness, gaze in zip(
            centres, table.numbers(rows, names[2]), gazes, strict=True
        )
    ]


def status_of(row: Row) -> Status:
    status = row.text("status").lower()
    if status not in STATUSES:
        raise row.error(f"status is {status!r}; expected one of {', '.join(STATUSES)}.")
    return cast(Status, status)


def samples_of(table: Table, rows: list[Row], gaze_only: bool) -> Iterator[Sample]:
    """Column by column, which is many times faster than cell by cell."""
    frames, times_s, confidences, people = (
        table.numbers(rows, column) for column in ("frame", "time_s", "confidence", "person")
    )
    gazes = vectors(table, rows, GAZE, DEGREES)
    directions, origins, points = (vectors(table, rows, one) for one in (DIRECTION, ORIGIN, SCREEN))
    heads = lefts = rights = cast(list[Any], [None] * len(rows))
    if not gaze_only:
        heads = vectors(table, rows, HEAD, DEGREES)
        lefts, rights = read_eyes(table, rows, "left"), read_eyes(table, rows, "right")
    for n, row in enumerate(rows):
        status, confidence, frame, person = status_of(row), confidences[n], frames[n], people[n]
        if confidence is None:  # a table that does not say is taken at its word
            confidence = math.nan if status == "ok" else 0.0
        yield Sample(
            frame=int(frame) if frame is not None and frame.is_integer() else row.whole("frame"),
            time_s=times_s[n],
            file=None if gaze_only else row.text("file") or None,
            status=status,
            gaze_rad=gazes[n],
            direction=directions[n],
            origin_mm=origins[n],
            screen_px=points[n],
            head_rad=heads[n],
            confidence=confidence,
            left=lefts[n],
            right=rights[n],
            person=None if person is None else int(person),
        )


def read_rows(path: Path, gaze_only: bool = False) -> Iterator[tuple[Sample, Row]]:
    """Each sample, with its row. `gaze_only` leaves out the head, the single eyes and the file."""
    table = Table(path, REQUIRED)
    remaining = iter(table)
    while rows := list(islice(remaining, ROWS_AT_A_TIME)):
        yield from zip(samples_of(table, rows, gaze_only), rows, strict=True)
