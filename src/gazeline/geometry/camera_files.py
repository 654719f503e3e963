"""Camera calibrations as OpenCV (YAML or XML) and ROS (YAML) write them."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import msgspec
import numpy as np
import yaml

from gazeline.core.errors import GazelineError
from gazeline.core.files import read_text
from gazeline.core.picture import Size
from gazeline.geometry.setup import CameraSetup

SUFFIXES = (".yaml", ".yml", ".xml")
MATRIX = ("camera_matrix", "cameramatrix", "k", "mtx", "intrinsic_matrix")
DISTORTION = (
    "distortion_coefficients",
    "cam_distortion",
    "dist_coeffs",
    "dist_coeff",
    "distcoeffs",
    "d",
    "dist",
)


def entries(path: Path) -> dict[str, Any]:
    text = read_text(path).strip()
    if text.startswith("<"):
        nodes = ElementTree.fromstring(text)
        return {n.tag.lower(): (n.findtext("data") or n.text or "").split() for n in nodes}
    # OpenCV's first line is not valid YAML. The base loader builds only text, lists and mappings.
    document = yaml.load(text.replace("%YAML:1.0", "", 1), yaml.BaseLoader)
    return {k.lower(): v.get("data") if isinstance(v, dict) else v for k, v in document.items()}


def read_camera_file(path: Path, size_px: Size | None = None) -> CameraSetup:
    try:
        found = entries(path)
        matrix = next((found[key] for key in MATRIX if key in found), None)
        if matrix is None:
            raise ValueError("it has no camera_matrix")
        if found.get("distortion_model") in ("equidistant", "fisheye") or found.get(
            "fisheye_model"
        ) in ("1", ["1"]):
            raise ValueError("fisheye lens models are not supported")
        lens: Any = next((found[key] for key in DISTORTION if key in found), [])
        if "image_width" in found:
            size_px = tuple(
                np.array([found["image_width"], found["image_height"]], int).ravel().tolist()
            )
        fields = {
            "size_px": size_px,
            "matrix": np.array(matrix, float).reshape(3, 3).tolist(),
            "distortion": np.array(lens, float).ravel().tolist() or None,
        }
        return msgspec.convert(fields, CameraSetup)
    except (
        yaml.YAMLError,
        ElementTree.ParseError,
        ValueError,
        KeyError,
        AttributeError,
        TypeError,
    ) as error:
        reason = " ".join(str(error).split())
        raise GazelineError(
            f"{path} is not a camera calibration that can be used: {reason}."
        ) from None
