"""A person's looks as labelled eye patches, in the layout that `train` reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.core.files import check_file_name, replacing
from gazeline.geometry.normalise import EYE
from gazeline.learn.datasets.eye_arrays import KEYS, LID_KEYS
from gazeline.learn.datasets.facts import describe_by_facts
from gazeline.learn.datasets.reading import read_arrays
from gazeline.model.reader import AS_LEFT_EYES, RIGHT, Reader
from gazeline.personal.fitting import astray
from gazeline.personal.looks import Look

MOST_LOOKS = 10_000
PARTS = 5
"""Training validates on whole days, so each sitting is filed as so many."""
JUDGED_TOGETHER = 100


def notice(path: Path) -> str:
    return (
        f"This stores small grey pictures of each eye, {EYE.size_px[0]} by {EYE.size_px[1]} "
        f"pixels, with where the eye looked and how the head was turned, in {path}. It stores no "
        "whole face, and sends nothing anywhere. Deleting that file takes them back."
    )


def file_of(folder: Path, person: str) -> Path:
    """Checked before anyone sits down, so that their looks can be kept."""
    check_file_name(person)
    if folder.exists() and not folder.is_dir():
        raise GazelineError(f"{folder} is a file; name a folder.")
    if describe_by_facts(folder).is_rendered:
        raise GazelineError(f"{folder} holds renders. Give recorded eyes a folder of their own.")
    path = folder / f"{person}.npz"
    if path.exists():
        read_arrays(path, KEYS)
    folder.mkdir(parents=True, exist_ok=True)
    return path


def without_strays(looks: Sequence[Look], reader: Reader) -> list[Look]:
    """A look that plainly missed its target would be a wrong label."""
    count = 1 + len(looks) // JUDGED_TOGETHER
    wrong = {look for start in range(count) for look in astray(looks[start::count], reader)}
    return [look for look in looks if look not in wrong]


def eye_rows(looks: Sequence[Look], first_day: int) -> Iterator[dict[str, Any]]:
    for number, look in enumerate(looks):
        day = first_day + PARTS * number // len(looks)
        for frame, seen in enumerate(look.glimpses):
            for side in np.flatnonzero(seen.usable).tolist():
                view, patch = seen.pose.eye_views[side], seen.cut(side, EYE, colour=False)
                yield {
                    "image": cv2.flip(patch, 1) if side == RIGHT else patch,
                    "gaze_2018": view.gaze_at(look.target_mm) * AS_LEFT_EYES[side],
                    "head": view.head(seen.pose.rotation) * AS_LEFT_EYES[side],
                    "scale": EYE.distance_mm / view.distance_mm,
                    "is_right": side == RIGHT,
                    "frame": f"part{day:04}/{number:05}-{frame}",
                }


def add_looks(path: Path, looks: Sequence[Look]) -> tuple[int, int]:
    """Beside what the file holds. Returns how many eyes are new, and how many there are."""
    old: dict[str, Any] = {}
    if path.exists():
        with np.load(path) as arrays:
            old = dict(arrays)
    days = {frame.split("/")[0] for frame in old.get("frame", [])}
    first_day = max((int(day[4:]) + 1 for day in days if day[4:].isdecimal()), default=0)
    rows = list(eye_rows(looks, first_day))
    columns: dict[str, Any] = {key: np.array([row[key] for row in rows]) for key in KEYS}
    columns |= {key: np.full(len(rows), np.nan) for key in LID_KEYS if key in old}
    columns = old | {
        key: np.concatenate([old[key], new]) if old else new for key, new in columns.items()
    }
    with replacing(path, private=True) as draft, draft.open("wb") as file:
        np.savez(file, **columns)
    return len(rows), len(columns["image"])
