"""The profile file: a NumPy .npz with a JSON header and no pickle. See docs/formats.md."""

import zipfile
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.files import ARCHIVE_ERRORS, replacing, require_file
from gazeline.core.picture import Rotate
from gazeline.face import signature
from gazeline.face.pose import HeadPose
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reading
from gazeline.personal.correction import Method
from gazeline.personal.looks import REGION, Glimpse, Kind, Look
from gazeline.personal.quality import Quality

FORMAT_VERSION = 1
MAX_PROFILE_BYTES = 200_000_000
READING = [field.name for field in fields(Reading)]
READING_SHAPES = {"gaze_rad": (2, 2), "lids": (2, 2)}
"""The other fields have two numbers."""
LARGEST = 1e6
"""Of any stored number: a kilometre. Far larger ones would overflow a fit."""
SHAPES = {
    "look": (),
    "regions": (2, *REGION.size_px[::-1], 3),
    "head_rotation": (3, 3),
    "eyes_mm": (2, 3),
    "usable": (2,),
    "signature": signature.SHAPE,
    "frame_px": (2,),
}


class FromVideo(msgspec.Struct, frozen=True):
    """The video that a profile was made from, so that a check can pass over its looks."""

    size: int
    """In bytes, which tells videos apart."""
    offset_s: float
    """How much later it has things happen than the list did."""
    times_s: list[float]
    """The middle of each look in it."""


class Header(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int
    created: str
    setup: Setup
    method: Method
    mirrored: bool
    model: str
    quality: Quality
    rotate: Rotate = 0
    camera: int | None = None
    camera_name: str | None = None
    from_video: FromVideo | None = None


def write(path: Path, header: Header, looks: Sequence[Look]) -> None:
    glimpses = [seen for look in looks for seen in look.glimpses]
    arrays: dict[str, object] = {
        "header": np.frombuffer(msgspec.json.encode(header), np.uint8),
        "target_mm": [look.target_mm for look in looks],
        "kind": [look.kind for look in looks],
        "look": [number for number, look in enumerate(looks) for _ in look.glimpses],
        "head_rotation": [seen.pose.rotation for seen in glimpses],
        "eyes_mm": [seen.pose.eyes_mm for seen in glimpses],
    }
    for name in ("regions", "usable", "signature", "frame_px"):
        arrays[name] = [getattr(seen, name) for seen in glimpses]
    for name in READING:
        arrays[f"reading_{name}"] = [getattr(seen.reading, name) for seen in glimpses]
    with replacing(path, private=True) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **{name: np.array(v) for name, v in arrays.items()})


def read(path: Path) -> tuple[Header, tuple[Look, ...]]:
    require_file(path, MAX_PROFILE_BYTES)
    try:
        with zipfile.ZipFile(path) as packed, np.load(path, allow_pickle=False) as archive:
            if sum(member.file_size for member in packed.infolist()) > MAX_PROFILE_BYTES:
                raise GazelineError(f"{path} unpacks to more than the limit of 200 MB.")
            text = archive["header"].tobytes()
            version = msgspec.json.decode(text, type=dict)["format_version"]
            if version > FORMAT_VERSION:
                raise GazelineError(
                    f"{path} is a version {version} profile, from a newer Gazeline. Please upgrade."
                )
            return msgspec.json.decode(text, type=Header), as_looks(dict(archive))
    except ARCHIVE_ERRORS:
        raise GazelineError(f"{path} is not a Gazeline profile, or it is damaged.") from None


def cached_reading(arrays: dict[str, Array], name: str) -> Array:
    """NaN for each frame, if the file has no such field, or has it in another shape."""
    count, values = len(arrays["look"]), arrays.get(f"reading_{name}", np.empty(0))
    shape = (2, *values.shape[-1:]) if name == "features" else READING_SHAPES.get(name, (2,))
    is_sound = values.shape == (count, *shape) and values.dtype.kind == "f"
    if is_sound and name == "error_rad":
        is_sound = bool((values > 0).all())
    return values if is_sound else np.full(count, np.nan)


def check(arrays: dict[str, Array]) -> None:
    count, looks = len(arrays["look"]), len(arrays["kind"])
    shapes = {name: (count, *shape) for name, shape in SHAPES.items()} | {"target_mm": (looks, 3)}
    for name, shape in shapes.items():
        if arrays[name].shape != shape or not (np.abs(arrays[name]) < LARGEST).all():
            raise ValueError(name)
    rotations = arrays["head_rotation"]
    is_sound = (
        set(arrays["look"].tolist()) == set(range(looks)) != set()
        and set(arrays["kind"].tolist()) <= set(get_args(Kind))
        and (arrays["regions"].dtype, arrays["usable"].dtype) == (np.uint8, bool)
        and arrays["usable"].any(axis=1).all()
        and (arrays["frame_px"] > 0).all()
        and (arrays["eyes_mm"][..., 2] > 0).all()
        and np.allclose(rotations @ rotations.transpose(0, 2, 1), np.eye(3), atol=1e-3)
    )
    if not is_sound:
        raise ValueError("looks")


def as_looks(arrays: dict[str, Array]) -> tuple[Look, ...]:
    check(arrays)
    readings = {name: cached_reading(arrays, name) for name in READING}
    glimpses: list[list[Glimpse]] = [[] for _ in arrays["kind"]]
    for n, look in enumerate(arrays["look"]):
        glimpses[look].append(
            Glimpse(
                regions=arrays["regions"][n],
                pose=HeadPose(arrays["head_rotation"][n], arrays["eyes_mm"][n]),
                usable=arrays["usable"][n],
                signature=arrays["signature"][n],
                frame_px=tuple(arrays["frame_px"][n].tolist()),
                reading=Reading(**{name: values[n] for name, values in readings.items()}),
            )
        )
    targets = arrays["target_mm"]
    return tuple(
        Look(tuple(seen), target, kind)
        for seen, target, kind in zip(glimpses, targets, arrays["kind"].tolist(), strict=True)
    )
