"""Renders many people into a folder that `train` reads, a file for each."""

import hashlib
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from gazeline.core.errors import GazelineError
from gazeline.core.files import read_record, replacing, write_json
from gazeline.core.processes import end_with_parent
from gazeline.geometry.angles import MIRROR
from gazeline.geometry.normalise import EYE
from gazeline.learn.datasets import face_arrays
from gazeline.learn.datasets.facts import FACTS_FILE, Facts, Rendering
from gazeline.learn.rendering.assets import Assets, licence_of, load_assets
from gazeline.learn.rendering.eye import Pose, render_eye
from gazeline.learn.rendering.face import HEAD_MESH, Head, faces_of_person, load_head
from gazeline.learn.rendering.light import random_light
from gazeline.learn.rendering.person import random_person
from gazeline.learn.rendering.sittings import random_closure, random_look, random_sitting

LOOKS_A_SITTING = 8
SQUINT_RAD = np.radians(2)


def digest_of(assets: Assets | Head) -> str:
    content = b"".join(values.tobytes() for values in vars(assets).values())
    return hashlib.sha256(content).hexdigest()[:16]


def eyes_of_person(
    assets: Assets, looks: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Rows under the keys that docs/training.md gives. Right eyes come mirrored."""
    person = random_person(assets, rng)
    for number in range(looks):
        if number % LOOKS_A_SITTING == 0:
            sitting = random_sitting(rng)
        look, light = random_look(sitting, rng), random_light(rng, sitting.screen_rad)
        squint_rad, closure = rng.normal(0, SQUINT_RAD), random_closure(rng)
        pupil_radius_mm = rng.uniform(1.1, 3)
        for is_right in (False, True):
            view = look.view(person.eyes_apart_mm / (-2 if is_right else 2))
            flip = MIRROR if is_right else 1
            pose = Pose(
                gaze_rad=view.gaze_at(look.target_mm) * flip,
                head_rad=view.head(look.head_rotation) * flip,
                squint_rad=squint_rad,
                closure=closure,
                pupil_radius_mm=pupil_radius_mm,
            )
            patch, gap = render_eye(
                assets, person, pose, light.mirrored() if is_right else light, rng
            )
            yield {
                "image": patch,
                "gaze_2018": pose.gaze_rad,
                "head": pose.head_rad,
                "scale": EYE.distance_mm / view.distance_mm,
                "is_right": is_right,
                "frame": f"day{number // LOOKS_A_SITTING:03}/{number:05}",
                "lid_gap": gap,
                "closure": float(closure),
            }


@dataclass(frozen=True)
class Kind:
    name: str
    file_prefix: str
    load: Callable[[Path], Any]
    rows_of_person: Callable[[Any, int, np.random.Generator], Iterator[dict[str, Any]]]
    pictures_a_look: int
    looks: int
    """For each person, unless the user says otherwise."""


EYES = Kind("rendered eyes", "r", load_assets, eyes_of_person, 2, looks=40)
FACES = Kind("rendered faces", face_arrays.PREFIX, load_head, faces_of_person, 1, looks=5)


def kind_of(assets_folder: Path) -> Kind:
    return FACES if (assets_folder / HEAD_MESH).exists() else EYES


@cache
def cached_assets(assets_folder: Path) -> Any:
    """Once for each worker."""
    return kind_of(assets_folder).load(assets_folder)


def write_person(assets_folder: Path, folder: Path, rendering: Rendering, number: int) -> None:
    kind = kind_of(assets_folder)
    path = folder / f"{kind.file_prefix}{rendering.seed}-{number:05}.npz"
    if path.exists():
        return
    rng = np.random.default_rng([rendering.seed, number])
    rows = list(kind.rows_of_person(cached_assets(assets_folder), rendering.looks, rng))
    columns: dict[str, Any] = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **columns)


def start_worker() -> None:
    end_with_parent()
    cv2.setNumThreads(1)
    threadpool_limits(1)


def claim(folder: Path, facts: Facts) -> None:
    """The folder must be new, empty, or begun with the same settings."""
    path = folder / FACTS_FILE
    if path.exists() and read_record(path, Facts).rendering == facts.rendering:
        return
    if folder.exists() and any(folder.iterdir()):
        raise GazelineError(
            f"{folder} holds other files, or renders with another --seed, --looks or model. "
            "Choose another folder."
        )
    write_json(path, facts)


def render_people(
    assets_folder: Path,
    folder: Path,
    people: int,
    looks: int,
    seed: int,
    cores: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """People who are there already stay, so a stopped run goes on where it was."""
    kind = kind_of(assets_folder)
    rendering = Rendering(seed=seed, looks=looks, assets=digest_of(kind.load(assets_folder)))
    facts = Facts(name=kind.name, licence=licence_of(assets_folder), rendering=rendering)
    claim(folder, facts)
    write = partial(write_person, assets_folder, folder, rendering)
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), start_worker)
    try:
        for done, _ in enumerate(pool.map(write, range(people)), 1):
            progress(done, people)
    finally:
        pool.shutdown(cancel_futures=True)
