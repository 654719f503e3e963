"""A frame's pixels, from which small patches are cut without touching the rest.

A picture stays as the decoder left it. Its rotation and mirroring are folded into each warp, and
only the warped patch is converted to colour, so a 4K frame costs no more than a small one.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError

Size = tuple[int, int]
"""Width and height in pixels."""

Rotate = Literal[0, 90, 180, 270]
"""Degrees clockwise."""

MAX_PIXELS = 120_000_000
MAX_SAMPLED_PX = 256


def warp(plane: Image, plane_from_patch: Array, size: Size) -> Image:
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    if plane_from_patch[2, 0] == plane_from_patch[2, 1] == 0:
        affine = plane_from_patch[:2] / plane_from_patch[2, 2]
        return cv2.warpAffine(plane, affine, size, flags=flags, borderMode=border)
    return cv2.warpPerspective(plane, plane_from_patch, size, flags=flags, borderMode=border)


def warp_smoothly(plane: Image, plane_from_patch: Array, size: Size) -> Image:
    """Averages several samples for each pixel when shrinking, against noise and aliasing."""
    (a, b, _), (c, d, _), (_, _, w) = plane_from_patch.tolist()
    steps = min(round(abs(a * d - b * c) ** 0.5 / abs(w)), MAX_SAMPLED_PX // max(size), 3)
    if steps < 2:
        return warp(plane, plane_from_patch, size)
    shift = 0.5 / steps - 0.5
    finer = plane_from_patch @ np.array([[1 / steps, 0, shift], [0, 1 / steps, shift], [0, 0, 1]])
    large = warp(plane, finer, (size[0] * steps, size[1] * steps))
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA)


def enlarged(plane: Image, size: Size) -> Image:
    is_half = (2 * plane.shape[1], 2 * plane.shape[0]) == size
    return cv2.pyrUp(plane) if is_half else cv2.resize(plane, size)  # the first is far faster


@lru_cache
def chroma_from_luma(luma_shape: tuple[int, int], chroma_shape: tuple[int, int]) -> Array:
    y, x = 1 / np.round(np.divide(luma_shape, chroma_shape))
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Picture:
    planes: tuple[Image, ...]
    """One BGR image, or Y with U and V, which may be smaller."""
    size_px: Size
    bgr_from_yuv: Array | None = None
    stored_from_upright: Array = field(default_factory=lambda: np.eye(3))

    @classmethod
    def of(cls, image: Image) -> "Picture":
        """From an 8-bit grey, BGR or BGRA array, as OpenCV gives."""
        channels = image.shape[2] if image.ndim == 3 else 1
        if image.dtype != np.uint8 or image.ndim not in (2, 3) or channels not in (1, 3, 4):
            raise GazelineError(f"Expected 8-bit grey or BGR, not {image.dtype} {image.shape}.")
        if image.size == 0:
            raise GazelineError("The image has no pixels.")
        if channels != 3:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)
        return cls((np.ascontiguousarray(image),), (image.shape[1], image.shape[0]))

    def mirrored(self) -> "Picture":
        flip = np.array([[-1, 0, self.size_px[0] - 1], [0, 1, 0], [0, 0, 1]])
        return replace(self, stored_from_upright=self.stored_from_upright @ flip)

    def turned(self, quarters: int) -> "Picture":
        """Turned anticlockwise by so many right angles."""
        picture = self
        for _ in range(quarters % 4):
            width, height = picture.size_px
            turn = picture.stored_from_upright @ np.array(
                [[0, -1, width - 1], [1, 0, 0], [0, 0, 1]]
            )
            picture = replace(picture, size_px=(height, width), stored_from_upright=turn)
        return picture

    def with_square_pixels(self, pixel_shape: float) -> "Picture":
        """`pixel_shape` is a stored pixel's width over its height. One side grows."""
        if pixel_shape == 1:
            return self
        width, height = self.size_px
        size_px = round(width * max(pixel_shape, 1)), round(height / min(pixel_shape, 1))
        x, y = width / size_px[0], height / size_px[1]
        shrink = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return replace(self, size_px=size_px, stored_from_upright=self.stored_from_upright @ shrink)

    def repeats(self, other: "Picture") -> bool:
        """A live sensor's noise makes every frame differ; a frozen one sends the same again."""
        return np.array_equal(self.planes[0][::8, ::8], other.planes[0][::8, ::8])

    def grey(self, picture_from_patch: Array, size: Size) -> Image:
        patch = warp_smoothly(self.planes[0], self.stored_from_upright @ picture_from_patch, size)
        return patch if patch.ndim == 2 else cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY)

    def colour(self, picture_from_patch: Array, size: Size) -> Image:
        matrix = self.stored_from_upright @ picture_from_patch
        patch = warp_smoothly(self.planes[0], matrix, size)
        if self.bgr_from_yuv is None:
            return patch
        matrix = chroma_from_luma(self.planes[0].shape, self.planes[1].shape) @ matrix
        chroma = [warp(plane, matrix, size) for plane in self.planes[1:]]
        return cv2.transform(cv2.merge([patch, *chroma]), self.bgr_from_yuv)

    def whole(self, max_side_px: int | None = None) -> Image:
        """A BGR copy, shrunk if its longer side would pass `max_side_px`."""
        step = max(1.0, max(self.size_px) / max_side_px) if max_side_px else 1.0
        width, height = (max(1, round(side / step)) for side in self.size_px)
        is_as_stored = step == 1 and (self.stored_from_upright == np.eye(3)).all()
        if not is_as_stored:
            return self.colour(np.diag([step, step, 1]), (width, height))
        if self.bgr_from_yuv is None:
            return self.planes[0].copy()
        chroma = [enlarged(plane, self.size_px) for plane in self.planes[1:]]
        merged = cv2.merge([self.planes[0], *chroma])
        return cv2.transform(merged, self.bgr_from_yuv, merged)


def reuse_frames_memory() -> None:
    """Once glibc has freed so large a block, it keeps each frame's memory for the next.

    Fresh pages can cost a fifth of the time. See M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(30_000_000, np.uint8)


def same_shape(first: Size, second: Size, within: float = 0.02) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < within
