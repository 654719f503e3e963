"""GazeHub's layout (Cheng et al.): `Label/pNN.label` and `Image/`, with 2014 labels.

Its traps: rows marked `right` are mirrored and their head pose is corrupt; `Left` is the image's
left; paths use backslashes; and the 2D angles come in either order, so only the 3D ones are read.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.geometry import normalise
from gazeline.geometry.angles import MIRROR, angles_from_direction
from gazeline.learn.datasets.reading import Options, head_from_vector, numbers, read_image, rows
from gazeline.learn.datasets.records import FACE, LEFT, RIGHT, UNKNOWN, Description, Part, Record

FACE_SHOWN = 125 / 140  # our face patch spans 125 mm; GazeHub's, 140 mm


def label_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("Label/*.label"))


def header(path: Path) -> list[str]:
    return next(rows(path, 1), ("", []))[1]


def describe(folder: Path) -> Description | None:
    if not label_files(folder):
        return None
    names = header(label_files(folder)[0])
    is_rt_gene = "Face" in names and "3DHead" in names and "Rmat" not in names
    return Description(folder.name, "head" if is_rt_gene else "2014", f"as that of {folder.name}")


def read(folder: Path, options: Options) -> Iterator[Record]:
    options.require_ready_made("GazeHub's layout", has_colour=True)
    for path in label_files(folder):
        names = header(path)
        for needed in ("Origin", "3DGaze", *(["Left", "Right"] if "Face" in names else ["Image"])):
            if needed not in names:
                raise GazelineError(f"{path} has no {needed} column.")
        for place, fields in list(rows(path, len(names)))[1:]:
            yield read_row(
                folder, path.stem, place, dict(zip(names, fields, strict=False)), options
            )


def read_row(
    folder: Path, person: str, place: str, row: dict[str, str], options: Options
) -> Record:
    mirrored = row.get("WhichEye") == "right"

    def vector(column: str) -> Array:
        return numbers(place, row[column].split(","), 3)

    def patch(column: str) -> Image:
        path = folder / "Image" / row[column].replace("\\", "/")
        image = read_image(path, options.colour and column != "Face")
        if column == "Face":
            image = cv2.getRectSubPix(
                image, (round(len(image) * FACE_SHOWN),) * 2, ((len(image) - 1) / 2,) * 2
            )
            image = cv2.resize(image, normalise.FACE.size_px, interpolation=cv2.INTER_AREA)
        return cv2.flip(image, 1) if mirrored else image

    gaze = angles_from_direction(vector("3DGaze")) * (MIRROR if mirrored else 1)
    if mirrored or "3DHead" not in row:
        head = np.zeros(2)  # unknown: the stored one would mislead
    elif "Face" in row and "Rmat" not in row:
        head = angles_from_direction(vector("3DHead"))
    else:
        head = head_from_vector(vector("3DHead"))
    scale = vector("Smat")[2] if "Smat" in row else UNKNOWN
    if "Face" in row:
        left, right = ("Left", "Right") if mirrored else ("Right", "Left")
        columns = {LEFT: left, RIGHT: right, FACE: "Face"}
    else:
        columns = {RIGHT if mirrored else LEFT: "Image"}
    parts = {side: Part(patch(column), gaze, head, scale) for side, column in columns.items()}
    name = row["Origin"].replace("\\", "/")
    return Record(person, name.split("/")[0], name, parts, (int(not mirrored), int(mirrored)))
