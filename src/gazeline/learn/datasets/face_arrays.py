"""Rendered faces. They have no gaze: each lends its head pose to eyes that lack a face."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazeline.learn.datasets.facts import describe_by_facts
from gazeline.learn.datasets.reading import Options, read_columns
from gazeline.learn.datasets.records import FACE, Description, Part, Record

PREFIX = "face-"


def describe(folder: Path) -> Description | None:
    described = describe_by_facts(folder) if any(folder.glob(f"{PREFIX}*.npz")) else None
    return described if described and described.is_rendered else None


def read(folder: Path, options: Options) -> Iterator[Record]:
    for path in sorted(folder.glob(f"{PREFIX}*.npz")):
        for number, (image, head) in enumerate(read_columns(path, ("image", "head"))):
            yield Record(path.stem, "", str(number), {FACE: Part(image, np.zeros(2), head)}, (0, 0))
