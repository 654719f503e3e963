"""Checked reads of dataset files: whatever is missing or short is named."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.core.files import read_text, require_file
from gazeline.geometry.angles import head_angles
from gazeline.geometry.normalise import EYE, PatchShape

MAX_LABEL_BYTES = 500_000_000


@dataclass(frozen=True)
class Options:
    """How to prepare a dataset."""

    colour: bool = False
    eye: PatchShape = EYE
    refit_pose: bool = False
    """Fit the head pose to the landmarks by EPnP, instead of taking the dataset's."""

    def require_ready_made(self, name: str, has_colour: bool = False) -> None:
        if self.eye != EYE or self.refit_pose or (self.colour and not has_colour):
            raise GazelineError(
                f"{name} holds finished{'' if has_colour else ' grey'} patches, so it cannot be "
                "normalised in another way. Use a dataset of whole frames, such as MPIIFaceGaze."
            )


def rows(path: Path, count: int, separators: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each line's place and fields; white space and `separators` divide them."""
    blanks = str.maketrans(separators, " " * len(separators))
    for number, line in enumerate(read_text(path, MAX_LABEL_BYTES).splitlines(), 1):
        place = f"{path}, line {number}"
        fields = line.translate(blanks).split()
        if 0 < len(fields) < count:
            raise GazelineError(f"{place}: expected {count} fields, but found {len(fields)}.")
        if fields:
            yield place, fields


def numbers(place: str, fields: list[str], count: int | None = None) -> Array:
    if count and len(fields) != count:
        raise GazelineError(f"{place}: expected {count} numbers, but found {len(fields)}.")
    try:
        return np.array(fields, float)
    except ValueError as error:
        raise GazelineError(f"{place}: {error}.") from None


def decode(data: bytes, name: object, colour: bool) -> Image:
    mode = cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE
    image = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
    if image is None:
        raise GazelineError(f"{name} is not a readable picture.")
    return image


def read_image(path: Path, colour: bool) -> Image:
    require_file(path)
    return decode(path.read_bytes(), path, colour)


def read_mat(path: Path, *keys: str) -> list[Any]:
    """The values of the keys; `a|b` takes whichever is there."""
    from scipy.io import loadmat  # `collect` reads other files, and needs no extra
    from scipy.io.matlab import MatReadError

    require_file(path)
    try:
        content = loadmat(path, simplify_cells=True)
    except (MatReadError, ValueError, OSError, NotImplementedError, IndexError) as error:
        raise GazelineError(f"{path} is not a readable MATLAB file: {error}") from None
    values = []
    for key in keys:
        found = [content[name] for name in key.split("|") if name in content]
        if not found:
            raise GazelineError(f"{path} has no {key}.")
        values.append(found[0])
    return values


def read_arrays(path: Path, keys: Sequence[str], optional: Sequence[str] = ()) -> list[Array]:
    """Those of an .npz. An optional one that it lacks is NaN for each row of the first."""
    try:
        with np.load(path) as arrays:
            found = [arrays[key] for key in keys]
            return found + [arrays.get(key, np.full(len(found[0]), np.nan)) for key in optional]
    except (EOFError, ValueError, zipfile.BadZipFile):
        raise GazelineError(f"{path} is damaged. Remove it, or make it again.") from None
    except (KeyError, TypeError) as error:
        raise GazelineError(f"{path} must hold {', '.join(keys)}: {error}") from None


def read_columns(path: Path, keys: Sequence[str], optional: Sequence[str] = ()) -> list[tuple]:
    """The same, row by row."""
    try:
        return list(zip(*read_arrays(path, keys, optional), strict=True))
    except (ValueError, TypeError):
        raise GazelineError(f"{path} must hold equally many {', '.join(keys)}.") from None


def head_from_vector(rotation_rad: Array) -> Array:
    return head_angles(cv2.Rodrigues(np.asarray(rotation_rad, float))[0])
