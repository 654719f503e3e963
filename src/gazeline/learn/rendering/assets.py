"""The mesh and the textures that eyes are rendered from."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.files import read_text
from gazeline.learn.datasets.reading import read_arrays, read_image

MESH = "eye-region.npz"
SKIN_PX, EYEBALL_PX = 256, 512
CONTROL_VERTICES, SMOOTH_VERTICES = 229, 872
MESH_SHAPES = {
    "mean_mm": (CONTROL_VERTICES, 3),
    "modes_mm": (CONTROL_VERTICES, 3),
    "loops": (6, 20),
    "subdivision": (SMOOTH_VERTICES, CONTROL_VERTICES),
    "triangles": (3,),
    "uv": (SMOOTH_VERTICES, 2),
}


@dataclass(frozen=True, eq=False)
class Assets:
    mean_mm: Array
    modes_mm: Array
    loops: Array
    """Rings of 20 control vertices, from the lids' margin outwards.

    Each starts at the inner corner, runs along the upper lid, and has the outer corner at 10.
    """
    subdivision: Array
    """Times the control mesh, it gives the smooth one, which `triangles` and `uv` belong to."""
    triangles: Array
    uv: Array
    skins: Array
    """Grey, from 0 to 1. Each is a pair: with the lid up, and with it down."""
    eyeballs: Array


def read_eyeball(path: Path) -> Array:
    texture = read_image(path, colour=False)
    if texture.shape != (EYEBALL_PX, EYEBALL_PX):
        raise GazelineError(f"{path} must be {EYEBALL_PX}x{EYEBALL_PX}, as docs/data.md describes.")
    return texture.astype(np.float32) / 255


def mesh_fault(mesh: dict[str, Array]) -> str | None:
    for key, shape in MESH_SHAPES.items():
        if mesh[key].shape[-len(shape) :] != shape or not np.isfinite(mesh[key]).all():
            return f"{key} must be finite, and its shape must end in {shape}"
    for key, count in (("loops", CONTROL_VERTICES), ("triangles", SMOOTH_VERTICES)):
        if mesh[key].dtype.kind not in "iu" or not 0 <= mesh[key].min() <= mesh[key].max() < count:
            return f"{key} must be whole numbers from 0 to {count - 1}"
    width_mm = math.dist(*mesh["mean_mm"][mesh["loops"][0, [0, 10]]])
    return None if 15 < width_mm < 45 else f"the eye is {width_mm:.3g} wide, which is not in mm"


def read_mesh(path: Path) -> dict[str, Array]:
    mesh = dict(zip(MESH_SHAPES, read_arrays(path, list(MESH_SHAPES)), strict=True))
    try:
        fault = mesh_fault(mesh)
    except (ValueError, TypeError) as error:
        fault = f"it must hold {', '.join(MESH_SHAPES)}: {error}"
    if fault:
        raise GazelineError(f"{path}: {fault}.")
    return mesh


def licence_of(folder: Path) -> str:
    is_mit = any(read_text(path).startswith("MIT License") for path in folder.glob("LICENSE*"))
    return "MIT" if is_mit else f"as that of {folder.resolve().name}"


def read_skin(path: Path) -> Array:
    """With the eye's black hole painted over, or it would bleed into the lids' margin."""
    skin = cv2.resize(
        read_image(path, colour=False), (SKIN_PX, SKIN_PX), None, 0, 0, cv2.INTER_AREA
    )
    hole = cv2.dilate((skin < 12).astype(np.uint8), np.ones((5, 5), np.uint8))
    return cv2.inpaint(skin, hole, 2, cv2.INPAINT_TELEA).astype(np.float32) / 255


def load_assets(folder: Path) -> Assets:
    lowered = sorted(folder.glob("skin/*-down.jpg"))
    eyeballs = sorted(folder.glob("eyeball/*.jpg"))
    if not ((folder / MESH).is_file() and lowered and eyeballs):
        raise GazelineError(
            f"{folder} must hold {MESH}, skin/NAME.jpg with skin/NAME-down.jpg, and "
            "eyeball/NAME.jpg; or, for faces, head.npz. docs/data.md says where they come from."
        )
    skins = [
        [read_skin(path.with_stem(path.stem.removesuffix("-down"))), read_skin(path)]
        for path in lowered
    ]
    return Assets(
        **read_mesh(folder / MESH),
        skins=np.array(skins),
        eyeballs=np.array([read_eyeball(path) for path in eyeballs]),
    )
