"""UT-Multiview: a zip of patches and a CSV of labels for each target and eye.

The real views (`test`) are the listed samples; the synthesised ones (`synth`) only train.
"""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.core.files import require_file
from gazeline.geometry.angles import angles_from_direction
from gazeline.learn.datasets.reading import Options, decode, head_from_vector, numbers, rows
from gazeline.learn.datasets.records import LEFT, RIGHT, Description, Part, Record


def describe(folder: Path) -> Description | None:
    if not any(folder.glob("s*/test/*_left.csv")):
        return None
    return Description("UT-Multiview", "2014", "as that of UT-Multiview")


def read_eye(labels: Path) -> list[Part]:
    path = labels.with_suffix(".zip")
    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(
                (n for n in archive.namelist() if n.endswith(".bmp")), key=lambda n: (len(n), n)
            )
            patches = [decode(archive.read(name), path / name, colour=False) for name in names]
    except zipfile.BadZipFile:
        raise GazelineError(f"{path} is not a readable zip file.") from None
    values = [numbers(place, fields) for place, fields in rows(labels, 6, ",")]
    if len(values) != len(patches):
        raise GazelineError(f"{labels} has {len(values)} rows for {len(patches)} pictures.")
    return [
        Part(patch, angles_from_direction(row[:3]), head_from_vector(row[3:6]))
        for patch, row in zip(patches, values, strict=True)
    ]


def at_the_poses_of(lefts: list[Part], rights: list[Part]) -> list[Part]:
    """Each eye's views were synthesised by themselves, and need not come in the same order."""
    apart_rad = np.array([part.head_rad for part in lefts])[:, None] - [p.head_rad for p in rights]
    return [rights[n] for n in np.linalg.norm(apart_rad, axis=2).argmin(axis=1)]


def read(folder: Path, options: Options) -> Iterator[Record]:
    options.require_ready_made("UT-Multiview")
    for labels in sorted(folder.glob("s*/*/*_left.csv")):
        person, kind, target = labels.parts[-3], labels.parts[-2], labels.name.split("_")[0]
        lefts, rights = read_eye(labels), read_eye(labels.with_name(f"{target}_right.csv"))
        if len(lefts) != len(rights):
            raise GazelineError(f"{labels} and the right eye's file differ in length.")
        listed = int(kind == "test")
        if not listed:
            rights = at_the_poses_of(lefts, rights)
        for view, (left, right) in enumerate(zip(lefts, rights, strict=True)):
            name = f"{kind}/{target}/{view}"
            yield Record(person, target, name, {LEFT: left, RIGHT: right}, (listed, listed))
