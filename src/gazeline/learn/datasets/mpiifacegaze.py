"""MPIIFaceGaze's original release: whole frames with six landmarks, pose and target."""

import logging
from collections.abc import Iterator
from pathlib import Path

from gazeline.learn.datasets.facts import describe_by_facts
from gazeline.learn.datasets.mpii_frames import (
    EYE_LIST,
    FRAME_SIZE_PX,
    Laptop,
    eye_list,
    six_point_pose,
)
from gazeline.learn.datasets.reading import Options, numbers, read_image, rows
from gazeline.learn.datasets.records import Description, Record

log = logging.getLogger(__name__)


def people(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/Calibration"))


def describe(folder: Path) -> Description | None:
    if not any((person / f"{person.name}.txt").exists() for person in people(folder)):
        return None
    return describe_by_facts(folder)


def read(folder: Path, options: Options) -> Iterator[Record]:
    """With MPIIGaze's eye list inside or beside the folder, gives the 45,000-sample protocol."""
    lists = [p for p in (folder / EYE_LIST, folder.parent / "MPIIGaze" / EYE_LIST) if p.is_dir()]
    for person in people(folder):
        laptop = Laptop.of(person)
        listed = eye_list(lists[0] / f"{person.name}.txt") if lists else None
        other_size = 0
        for place, fields in rows(person / f"{person.name}.txt", 28):
            name, values = fields[0], numbers(place, fields[1:27])
            if listed is not None and name not in listed:
                continue
            image = read_image(person / name, colour=True)
            if image.shape[1::-1] != FRAME_SIZE_PX:
                other_size += 1
                continue
            pose = values[14:20]
            if options.refit_pose:
                pose = six_point_pose(values[2:14], laptop.camera)
            counts = (
                listed[name] if listed else (int(fields[27] == "left"), int(fields[27] != "left"))
            )
            parts = laptop.parts(image, pose, values[23:26], options, face=True)
            yield Record(person.name, name.split("/")[0], name, parts, counts)
        if other_size:
            log.warning("%s: left out %d frames that are not 1280x720.", person.name, other_size)
