"""Pictures, and folders of them."""

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.core.files import require_file
from gazeline.core.picture import MAX_PIXELS, Picture
from gazeline.sources.frame import Frame

log = logging.getLogger(__name__)
SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".avif",
    ".pgm",
    ".ppm",
}


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_picture(path: Path) -> Picture:
    from PIL import Image, ImageOps

    require_file(path)
    too_large = GazelineError(f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith(
                "I"
            ):  # Pillow would clip deep grey; sensors fill 10 to 16 bits
                deep = np.asarray(image)
                return Picture.of(
                    (deep >> max(0, int(deep.max()).bit_length() - 8)).astype(np.uint8)
                )
            rgb = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise GazelineError(f"{path} is not a picture that can be read.") from None
    return Picture.of(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))


def pictures_in(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.iterdir() if is_picture(p) and not p.name.startswith("."))
    if not paths:
        raise GazelineError(f"{folder} holds no pictures ({' '.join(sorted(SUFFIXES))}).")
    return paths


def read_stills(paths: list[Path]) -> Iterator[Frame]:
    for path in paths:
        try:
            picture = read_picture(path)
        except GazelineError as error:
            log.warning("%s", error)
            picture = None
        yield Frame(picture, file=path.name)
