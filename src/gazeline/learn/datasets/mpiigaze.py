"""MPIIGaze: `Data/Original`, which we normalise (2018), or `Data/Normalized` (2014).

Given the dataset's top folder, Original is preferred. Only the frames of the evaluation list are
read when that list is there.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.geometry.angles import angles_from_direction
from gazeline.learn.datasets.facts import MPII_LICENCE
from gazeline.learn.datasets.mpii_frames import EYE_LIST, Laptop, eye_list
from gazeline.learn.datasets.reading import (
    Options,
    head_from_vector,
    numbers,
    read_image,
    read_mat,
    rows,
)
from gazeline.learn.datasets.records import LEFT, RIGHT, Description, Part, Record

Listed = dict[str, tuple[int, int]] | None


def release(folder: Path) -> Path | None:
    for path in (folder / "Data/Original", folder / "Data/Normalized", folder):
        if any(path.glob("p*/day*/annotation.txt")) or any(path.glob("p*/day*.mat")):
            return path
    return None


def is_normalised(path: Path) -> bool:
    return any(path.glob("p*/day*.mat"))


def describe(folder: Path) -> Description | None:
    path = release(folder)
    if path is None:
        return None
    return Description("MPIIGaze", "2014" if is_normalised(path) else "2018", MPII_LICENCE)


def read(folder: Path, options: Options) -> Iterator[Record]:
    path = release(folder) or folder
    if normalised := is_normalised(path):
        options.require_ready_made("MPIIGaze's Normalized release")
    elif options.refit_pose:
        raise GazelineError("MPIIGaze marks no mouth corners, so its head pose cannot be refitted.")
    lists = path.parent.parent / EYE_LIST
    for person in sorted(path.glob("p[0-9]*")):
        listed = eye_list(lists / f"{person.name}.txt") if lists.is_dir() else None
        missing = set(listed or ())
        for record in (
            read_patches(person, listed) if normalised else read_frames(person, listed, options)
        ):
            missing.discard(record.name)
            yield record
        if missing:
            raise GazelineError(f"{person} lacks {min(missing)}, which the evaluation list names.")


def read_frames(person: Path, listed: Listed, options: Options) -> Iterator[Record]:
    laptop = Laptop.of(person)
    for day in sorted(person.glob("day*")):
        for number, (place, fields) in enumerate(rows(day / "annotation.txt", 41), 1):
            name = f"{day.name}/{number:04}.jpg"
            values = numbers(place, fields)
            if listed is None or name in listed:
                image = read_image(person / name, colour=True)
                parts = laptop.parts(image, values[29:35], values[26:29], options, face=False)
                yield Record(person.name, day.name, name, parts, listed[name] if listed else (1, 1))


def read_patches(person: Path, listed: Listed) -> Iterator[Record]:
    for path in sorted(person.glob("day*.mat")):
        data, files = read_mat(path, "data", "filenames")
        files = np.atleast_1d(files)
        try:  # A day of one sample has lost its first axis.
            eyes = {
                side: (
                    data[key]["image"].reshape(len(files), 36, 60),
                    angles_from_direction(data[key]["gaze"].reshape(len(files), 3)),
                    data[key]["pose"].reshape(len(files), 3),
                )
                for side, key in ((LEFT, "left"), (RIGHT, "right"))
            }
        except (KeyError, ValueError) as error:
            raise GazelineError(f"{path} is not laid out as MPIIGaze's days are: {error}") from None
        for index, file in enumerate(files):
            name = f"{path.stem}/{file}"
            if listed is None or name in listed:
                parts = {
                    side: Part(image[index], gaze[index], head_from_vector(pose[index]))
                    for side, (image, gaze, pose) in eyes.items()
                }
                yield Record(
                    person.name, path.stem, name, parts, listed[name] if listed else (1, 1)
                )
