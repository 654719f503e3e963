"""RT-GENE's `original` patches. Its gaze is relative to the head, so it pools with nothing."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2

from gazeline.geometry import normalise
from gazeline.learn.datasets.reading import Options, numbers, read_image, rows
from gazeline.learn.datasets.records import FACE, LEFT, RIGHT, Description, Part, Record

log = logging.getLogger(__name__)
FOLDS = [[f"s{n:03}" for n in fold] for fold in ((1, 2, 8, 10), (3, 4, 7, 9), (5, 6, 11, 12, 13))]
FRAMES_A_STRETCH = 300  # stands in for a day, so that validation never takes a frame's neighbour


def describe(folder: Path) -> Description | None:
    if not any(folder.glob("s*_glasses/label_combined.txt")):
        return None
    return Description("RT-GENE", "head", "CC BY-NC-SA 4.0", FOLDS)


def read(folder: Path, options: Options) -> Iterator[Record]:
    options.require_ready_made("RT-GENE", has_colour=True)
    for person in sorted(folder.glob("s*_glasses")):
        missing = 0
        for place, fields in rows(person / "label_combined.txt", 6, ",[]"):
            values = numbers(place, fields)
            index, head, gaze = int(values[0]), values[[2, 1]], values[[4, 3]]
            paths = {
                side: person / "original" / part / f"{part}_{index:06}_rgb.png"
                for side, part in ((LEFT, "left"), (RIGHT, "right"), (FACE, "face"))
            }
            if not all(path.exists() for path in paths.values()):
                missing += 1  # the authors' own reader passes over these too
                continue
            parts = {}
            for side, path in paths.items():
                patch = read_image(path, options.colour and side != FACE)
                if side == FACE:
                    patch = cv2.resize(patch, normalise.FACE.size_px, interpolation=cv2.INTER_AREA)
                parts[side] = Part(patch, gaze, head)
            yield Record(
                person.name[:4], str(index // FRAMES_A_STRETCH), f"{index:06}", parts, (1, 0)
            )
        if missing:
            log.warning("%s: left out %d labels that lack a picture.", person.name, missing)
