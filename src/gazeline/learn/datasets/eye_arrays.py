"""`mpiigaze-eyes` and rendered eyes: an .npz for each person, with right eyes mirrored."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.geometry.angles import MIRROR
from gazeline.learn.datasets.facts import describe_by_facts
from gazeline.learn.datasets.reading import Options, read_columns
from gazeline.learn.datasets.records import LEFT, RIGHT, Description, Part, Record

KEYS = ("image", "gaze_2018", "head", "scale", "is_right", "frame")
LID_KEYS = ("lid_gap", "closure")


def describe(folder: Path) -> Description | None:
    if not any(folder.glob("*.npz")):
        return None
    return describe_by_facts(folder)


def read(folder: Path, options: Options) -> Iterator[Record]:
    options.require_ready_made(folder.name)
    if (folder / "eye-region.npz").exists() or (folder / "head.npz").exists():
        raise GazelineError(f"{folder} is a 3D model. Make data from it with `gazeline render`.")
    for path in sorted(folder.glob("*.npz")):
        frames: dict[str, dict[int, Part]] = defaultdict(dict)
        listed: Counter[tuple[str, int]] = Counter()
        eyes = read_columns(path, KEYS, LID_KEYS)
        for image, gaze, head, scale, is_right, frame, gap, closure in eyes:
            if is_right:
                image, gaze, head = image[:, ::-1], gaze * MIRROR, head * MIRROR
            frames[frame][int(is_right)] = Part(image, gaze, head, scale, lids=(gap, closure))
            listed[frame, int(is_right)] += 1
        for frame, parts in sorted(frames.items()):
            counts = listed[frame, LEFT], listed[frame, RIGHT]
            yield Record(path.stem, frame.split("/")[0], frame, parts, counts)
