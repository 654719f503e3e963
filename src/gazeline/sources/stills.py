"""Pictures, and folders of them."""

import logging
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.core.files import require_file
from gazeline.core.picture import MAX_PIXELS, Picture, reuse_frames_memory
from gazeline.sources.frame import Frame

log = logging.getLogger(__name__)
HEIF = {".heic", ".heif", ".hif"}
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif"),
    *(".pnm", ".pbm", ".pgm", ".ppm", ".tga", *HEIF),
}
BESIDE_PICTURES = {".csv", ".tsv", ".txt", ".json", ".toml", ".md", ".xmp", ".aae", ".db", ".ini"}
"""Files that nobody takes for pictures, and so are passed over without a word."""


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_jpeg(path: Path) -> Picture:
    """OpenCV gives the same upright pixels as Pillow, in two thirds of the time."""
    image = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError(path)
    return Picture.of(image)


def read_picture(path: Path) -> Picture:
    from PIL import Image, ImageOps

    require_file(path)
    if path.suffix.lower() in HEIF:
        from pi_heif import register_heif_opener

        register_heif_opener()
    too_large = GazelineError(f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            # A phone's further pictures are previews and depth maps.
            if image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False):
                log.warning("%s holds several pictures. Only the first is read.", path)
            if image.format == "JPEG" and image.mode == "RGB":
                return read_jpeg(path)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode == "F":  # these have no agreed white
                values = np.nan_to_num(np.asarray(image), posinf=0).clip(0)
                return Picture.of((values / (values.max() or 1) * 255).astype(np.uint8))
            if image.mode.startswith("I"):
                deep = np.asarray(image)  # Pillow would clip it; sensors fill 10 to 16 bits
                shift = max(0, int(deep.max()).bit_length() - 8)
                return Picture.of((deep >> shift).astype(np.uint8))
            rgb = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
            return Picture.of(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    except (MemoryError, cv2.error):
        raise GazelineError(f"{path} is too large for the memory that is free.") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise GazelineError(f"{path} is not a picture that can be read.") from None


def counting_order(path: Path) -> tuple[list[str | Decimal], str]:
    """So that 2.jpg comes before 10.jpg, and 1.25.jpg before 1.5.jpg."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", path.stem.casefold())
    return [Decimal(part) if n % 2 else part for n, part in enumerate(parts)], path.name


def visible_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def mention_skipped(folder: Path) -> None:
    known = SUFFIXES | BESIDE_PICTURES | {""}
    names = sorted(path.name for path in visible_in(folder) if path.suffix.lower() not in known)
    if names:
        log.warning(
            "Skipped %d in %s that are not pictures, such as %s.", len(names), folder, names[0]
        )


def pictures_in(folder: Path) -> list[Path]:
    paths = sorted(filter(is_picture, visible_in(folder)), key=counting_order)
    if not paths:
        raise GazelineError(f"{folder} holds no pictures ({' '.join(sorted(SUFFIXES))}).")
    return paths


def read_stills(paths: list[Path]) -> Iterator[Frame]:
    reuse_frames_memory()
    for path in paths:
        try:
            picture = read_picture(path)
        except GazelineError as error:
            log.warning("%s", error)
            picture = None
        yield Frame(picture, file=path.name)
