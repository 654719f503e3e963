"""Grey patches of eyes that cannot be read, made from open ones."""

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.learn.augment import COLUMNS, ROWS

PATCH_PX = ROWS.shape[::-1]


def shut(patch: Image, rng: np.random.Generator) -> Image:
    """The same eye closed: the skin above is drawn down to a line of lashes."""
    sag = rng.uniform(-1, 6) * (1 - ((COLUMNS - 30) / 26) ** 2).clip(0) + rng.uniform(16, 21)
    below = ROWS - sag
    rows = np.where(below < 0, ROWS / sag * rng.uniform(4, 9), 27 + 0.55 * below).astype("f4")
    skin = cv2.remap(patch, COLUMNS, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    lashes = np.exp(-((below / rng.uniform(1, 3.5)) ** 2) - ((COLUMNS - 30) / 24) ** 6)
    return ((60 + 0.75 * skin) * (1 - rng.uniform(0.6, 1) * lashes)).astype(np.uint8)


def blotches(rng: np.random.Generator) -> Array:
    """Cloth, hair or a dark lens: random patterns at two scales, around zero."""
    picture = np.zeros_like(ROWS)
    for _ in range(2):
        coarse = rng.standard_normal(np.exp(rng.uniform(0.7, 3.4, 2)).astype(int), np.float32)
        picture += rng.random() * cv2.resize(coarse, PATCH_PX, interpolation=cv2.INTER_CUBIC)
    return picture


def fingers(rng: np.random.Generator) -> Array:
    """Side by side at any angle. The dark line between two must not pass for a closed eye."""
    angle_rad, width_px = rng.uniform(0, np.pi), rng.uniform(18, 34)
    across = (COLUMNS * np.cos(angle_rad) + ROWS * np.sin(angle_rad)) / width_px + rng.random()
    rounded = np.abs(np.sin(np.pi * across)) ** rng.uniform(0.2, 1)
    return 200 * rounded * (1 + rng.uniform(0, 0.15) * blotches(rng))


def hide(patch: Image, rng: np.random.Generator) -> Image:
    """With a hand, hair or a plaster over the eye, and sometimes skin showing around that."""
    kind = rng.choice(["cheek", "fingers", "blotches"], p=[0.2, 0.35, 0.45])
    if kind == "cheek":
        left = rng.integers(30)
        return cv2.resize(patch[-7:, left : left + 30], PATCH_PX)
    if kind == "fingers":
        cover = fingers(rng)
    else:
        cover = rng.uniform(0, 255) + 10 ** rng.uniform(-1, 1.7) * blotches(rng)
    half_width, half_height = rng.uniform([20, 10], [60, 36])
    is_covered = (abs(COLUMNS - 30) < half_width) & (abs(ROWS - 18) < half_height)
    return np.where(is_covered, cover.clip(0, 255).astype(np.uint8), patch)
