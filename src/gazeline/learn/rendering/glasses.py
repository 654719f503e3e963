"""Glasses: a rim in front of the eye, its shadow, and the room mirrored in the lens."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.learn.rendering.canvas import HEIGHT_PX, WIDTH_PX, Canvas, blurred

AROUND_RAD = np.linspace(0, 2 * np.pi, 40)


@dataclass(frozen=True, eq=False)
class Glasses:
    rim_mm: Array
    """In the head's frame."""
    rim_width_mm: float
    rim_brightness: float
    magnification: float
    glare: float


def random_glasses(rng: np.random.Generator) -> Glasses:
    circle = np.stack([np.cos(AROUND_RAD), np.sin(AROUND_RAD)], axis=1)
    rounded_box = np.sign(circle) * np.abs(circle) ** rng.uniform(0.4, 1)
    outline = rounded_box * rng.uniform([23, 13], [27, 21]) + rng.normal([2, 3.5], [1, 2.5])
    depth_mm = -rng.uniform(23, 30) + 0.14 * outline[:, 1] + 0.1 * outline[:, 0]
    return Glasses(
        rim_mm=np.column_stack([outline, depth_mm]),
        rim_width_mm=rng.choice([0.6, 1, 1.5, 2.5, 4]),
        rim_brightness=rng.choice([0.05, 0.15, 0.4, 1.5]),
        magnification=float(np.clip(rng.normal(0.94, 0.05), 0.82, 1.12)),
        glare=rng.uniform(0.1, 1),
    )


def reflections(rng: np.random.Generator) -> Array:
    """A screen, windows or lamps: bright boxes with some pattern in them."""
    picture = np.zeros((HEIGHT_PX, WIDTH_PX), np.float32)
    for _ in range(rng.poisson(0.9)):
        middle, size = rng.random(2) * [WIDTH_PX, HEIGHT_PX], np.exp(rng.uniform(1.2, 3.7, 2))
        corners = cv2.boxPoints((middle.tolist(), size.tolist(), rng.normal(0, 12)))
        brightness = rng.lognormal(0, 0.8) * 16 / np.sqrt(size.prod())
        cv2.fillConvexPoly(picture, corners.astype(np.int32), brightness)
    pattern = cv2.resize(rng.random((7, 10), np.float32), (WIDTH_PX, HEIGHT_PX))
    return blurred(picture * pattern, rng.uniform(0.6, 2.5))


def behind_glasses(
    picture: Array,
    glasses: Glasses,
    canvas: Canvas,
    view_from_head: Array,
    rng: np.random.Generator,
) -> Array:
    level = float(picture.mean())
    rim_mm = glasses.rim_mm @ view_from_head.T
    shadow_mm = rim_mm + rng.normal([0, 5, 0], 4)
    shadow = blurred(canvas.strokes(shadow_mm[None], glasses.rim_width_mm), rng.uniform(1.5, 4))
    picture = picture * (1 - rng.uniform(0, 0.6) * shadow)
    picture += level * glasses.glare * (reflections(rng) + rng.uniform(0, 0.2))
    rim = canvas.strokes(rim_mm[None], glasses.rim_width_mm)
    return picture + rim * (level * glasses.rim_brightness - picture)
