"""The one record that every dataset becomes, and its memory-mapped store."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.model.manifest import Labels

LEFT, RIGHT, FACE = 0, 1, 2
UNKNOWN = float("nan")
MOST_CHARACTERS = {"person": 64, "day": 64, "name": 128}


@dataclass(frozen=True)
class Part:
    """An eye or the face, not mirrored, labelled in its own normalised space."""

    patch: Image
    gaze_rad: Array
    head_rad: Array
    scale: float = UNKNOWN
    """The normalised distance over the true one; it converts 2018 labels to 2014 labels."""
    screen_mm: Array = field(default_factory=lambda: np.full(3, UNKNOWN))
    """From here to the nearest point of the screen's plane."""
    lids: tuple[float, float] = (UNKNOWN, UNKNOWN)
    """The gap as a share of the eye's width, and the share of it that a blink has closed."""


@dataclass(frozen=True)
class Record:
    """One frame. Left is the person's left."""

    person: str
    day: str
    name: str
    parts: dict[int, Part]
    listed: tuple[int, int] = (1, 1)
    """How often the dataset's evaluation list names the left eye and the right eye."""


class Description(msgspec.Struct, frozen=True):
    name: str
    labels: Labels
    licence: str
    folds: list[list[str]] = []
    """The dataset's own folds; people in none of them are its validation set."""
    is_rendered: bool = False


def row_type(record: Record) -> np.dtype:
    eye = next((part.patch.shape for side, part in record.parts.items() if side != FACE), (0, 0))
    face = record.parts[FACE].patch.shape if FACE in record.parts else (0, 0)
    return np.dtype(
        [
            *((name, f"U{most}") for name, most in MOST_CHARACTERS.items()),
            ("has", "?", 3),
            ("listed", "u1", 2),
            ("gaze_rad", "f4", (3, 2)),
            ("head_rad", "f4", (3, 2)),
            ("scale", "f4", 3),
            ("screen_mm", "f4", (3, 3)),
            ("lids", "f4", (3, 2)),
            ("eyes", "u1", (2, *eye)),
            ("face", "u1", face),
        ]
    )


def as_row(record: Record, kind: np.dtype) -> Array:
    row = np.zeros((), kind)
    for name, most in MOST_CHARACTERS.items():
        row[name] = text = getattr(record, name)
        if len(text) > most:
            raise GazelineError(f"The {name} {text} is past the limit of {most} characters.")
    row["listed"] = record.listed
    for side, part in record.parts.items():
        slot = row["face"] if side == FACE else row["eyes"][side]
        if slot.shape != part.patch.shape or not np.isfinite([part.gaze_rad, part.head_rad]).all():
            raise GazelineError(
                f"{record.person}/{record.name}: expected a patch of {slot.shape} and finite "
                f"angles, but found {part.patch.shape}, {part.gaze_rad} and {part.head_rad}."
            )
        slot[...], row["has"][side] = part.patch, True
        for name in ("gaze_rad", "head_rad", "scale", "screen_mm", "lids"):
            row[name][side] = getattr(part, name)
    return row


def write_store(folder: Path, records: Iterable[Record]) -> None:
    """Streams the records to disk, one in memory at a time."""
    kind = None
    with (folder / "rows.bin").open("wb") as file:
        for record in records:
            kind = kind or row_type(record)
            file.write(as_row(record, kind).tobytes())
    if kind is None:
        raise GazelineError("The dataset holds no samples.")
    (folder / "rows.json").write_bytes(msgspec.json.encode(dtype_to_descr(kind)))


def open_store(folder: Path) -> Array:
    fields = [tuple(item) for item in msgspec.json.decode((folder / "rows.json").read_bytes())]
    return np.asarray(np.memmap(folder / "rows.bin", descr_to_dtype(fields), "r"))
