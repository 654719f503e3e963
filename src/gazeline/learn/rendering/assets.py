"""The mesh and the textures that eyes are rendered from."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gazeline.arrays import Array
from gazeline.errors import GazelineError
from gazeline.learn.datasets.reading import read_image

MESH = "eye-region.npz"
SKIN_PX = 256
MESH_KEYS = ("mean_mm", "modes_mm", "loops", "subdivision", "triangles", "uv")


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


def read_texture(path: Path) -> Array:
    return read_image(path, colour=False).astype(np.float32) / 255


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
            "eyeball/NAME.jpg. docs/data.md says where they come from."
        )
    try:
        with np.load(folder / MESH) as arrays:
            mesh = {key: arrays[key] for key in MESH_KEYS}
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise GazelineError(f"{folder / MESH} must hold {', '.join(MESH_KEYS)}: {error}") from None
    skins = [
        [read_skin(path.with_stem(path.stem.removesuffix("-down"))), read_skin(path)]
        for path in lowered
    ]
    return Assets(
        **mesh, skins=np.array(skins), eyeballs=np.array([read_texture(path) for path in eyeballs])
    )
