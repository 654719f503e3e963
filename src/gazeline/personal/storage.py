"""The profile file: a NumPy .npz with a JSON header and no pickle. See docs/formats.md."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from gazeline.arrays import Array
from gazeline.errors import GazelineError
from gazeline.face import signature
from gazeline.face.pose import HeadPose
from gazeline.files import replacing, require_file
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reading
from gazeline.personal.correction import Method
from gazeline.personal.looks import REGION, Glimpse, Kind, Look
from gazeline.personal.quality import Quality

FORMAT_VERSION = 1
MAX_PROFILE_BYTES = 200_000_000
READING = ["features", "gaze_rad", "head_rad", "error_rad", "open", "closed"]
SHAPES = {
    "look": (),
    "regions": (2, *REGION.size_px[::-1], 3),
    "head_rotation": (3, 3),
    "eyes_mm": (2, 3),
    "usable": (2,),
    "signature": signature.SHAPE,
    "frame_px": (2,),
}


class Header(msgspec.Struct, frozen=True):
    format_version: int
    created: str
    setup: Setup
    method: Method
    mirrored: bool
    model: str
    quality: Quality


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
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        NotImplementedError,
    ):
        raise GazelineError(f"{path} is not a Gazeline profile, or it is damaged.") from None


def as_looks(arrays: dict[str, Array]) -> tuple[Look, ...]:
    count = len(arrays["look"])
    for name, shape in SHAPES.items():
        if arrays[name].shape != (count, *shape) or not np.isfinite(arrays[name]).all():
            raise ValueError(name)
    glimpses: list[list[Glimpse]] = [[] for _ in arrays["kind"]]
    for n, look in enumerate(arrays["look"]):
        glimpses[look].append(
            Glimpse(
                arrays["regions"][n],
                HeadPose(arrays["head_rotation"][n], arrays["eyes_mm"][n]),
                arrays["usable"][n],
                arrays["signature"][n],
                tuple(arrays["frame_px"][n].tolist()),
                Reading(*(arrays[f"reading_{name}"][n] for name in READING)),
            )
        )
    if not (count and all(glimpses) and set(arrays["kind"]) <= set(get_args(Kind))):
        raise ValueError("looks")
    targets = arrays["target_mm"].reshape(-1, 3)
    return tuple(
        Look(tuple(seen), target, kind)
        for seen, target, kind in zip(glimpses, targets, arrays["kind"].tolist(), strict=True)
    )
