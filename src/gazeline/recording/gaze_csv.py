"""gaze.csv: writing it row by row, and reading it back."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO, cast, get_args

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


def values(row: Row, columns: list[str], factor: float = 1) -> tuple | None:
    found = [row.optional(column) for column in columns]
    return None if None in found else tuple(value / factor for value in cast(list[float], found))


def read_eye(row: Row, side: str) -> Eye | None:
    names = [f"{side}_{name}" for name in EYE]
    centre = values(row, names[3:])
    if centre is None:
        return None
    openness, gaze_rad = row.optional(names[2]) or 0, values(row, names[:2], DEGREES)
    return Eye(centre_mm=centre, openness=openness, gaze_rad=gaze_rad)


def read_rows(path: Path) -> Iterator[tuple[Sample, Row]]:
    """Each sample, with its row for any further columns."""
    for row in Table(path, ["frame", "time_s", "status"]):
        status = row.text("status").lower()
        if status not in get_args(Status):
            raise row.error(f"status is {status!r}; expected one of {', '.join(get_args(Status))}.")
        person, confidence = row.optional("person"), row.optional("confidence")
        if confidence is None:  # a table that does not say is taken at its word
            confidence = math.nan if status == "ok" else 0.0
        sample = Sample(
            frame=row.whole("frame"),
            time_s=row.optional("time_s"),
            file=row.text("file") or None,
            status=cast(Status, status),
            gaze_rad=values(row, GAZE, DEGREES),
            direction=values(row, DIRECTION),
            origin_mm=values(row, ORIGIN),
            screen_px=values(row, SCREEN),
            head_rad=values(row, HEAD, DEGREES),
            confidence=confidence,
            left=read_eye(row, "left"),
            right=read_eye(row, "right"),
            person=None if person is None else int(person),
        )
        yield sample, row
