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
from gazeline.personal.correction import Correction
from gazeline.personal.fitting import astray
from gazeline.personal.looks import Look, spread
from gazeline.personal.plausibility import FEWEST_LOOKS
from gazeline.personal.quality import USELESS_DEG

MOST_LOOKS = 10_000
PARTS = 5
"""Training validates on whole days, so each sitting is filed as so many."""
JUDGED_TOGETHER = 100
BETTER_THAN_CHANCE = 0.75
"""Of the miss of a gaze that never moves."""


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


def agreement_deg(looks: Sequence[Look], reader: Reader) -> float:
    """How far each look lies from where the others put it. A sitting that is no use is refused."""
    if len(looks) < FEWEST_LOOKS:
        raise GazelineError(f"Fewer than {FEWEST_LOOKS} looks can be used, so nothing was stored.")
    some = spread(looks, JUDGED_TOGETHER)
    misses_rad = Correction(some, "process", reader).left_out_rad()
    truth_rad = np.array([look.truth_rad for look in some])
    error_deg, by_chance_deg = (
        float(np.degrees(np.linalg.norm(apart_rad, axis=1).mean()))
        for apart_rad in (misses_rad, truth_rad - truth_rad.mean(axis=0))
    )
    if error_deg > min(USELESS_DEG, BETTER_THAN_CHANCE * by_chance_deg):
        raise GazelineError(
            f"The eyes do not follow the targets (they miss by {error_deg:.0f}°), so nothing was "
            "stored."
        )
    return error_deg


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
    stored = {image.tobytes() for image in old.get("image", [])}
    rows = [row for row in eye_rows(looks, first_day) if row["image"].tobytes() not in stored]
    if not rows:
        raise GazelineError(f"{path} already holds these looks.")
    columns: dict[str, Any] = {key: np.array([row[key] for row in rows]) for key in KEYS}
    columns |= {key: np.full(len(rows), np.nan) for key in LID_KEYS if key in old}
    columns = old | {
        key: np.concatenate([old[key], new]) if old else new for key, new in columns.items()
    }
    with replacing(path, private=True) as draft, draft.open("wb") as file:
        np.savez(file, **columns)
    return len(rows), len(columns["image"])
