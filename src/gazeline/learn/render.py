"""Drawn eyes, for the gaze angles and the closed lids that recorded datasets lack.

A left eye is built in millimetres in the head's frame (origin between its corners), turned by
the head's pose and seen from far away, as a normalised patch is. Sizes are adult averages: an
eyeball of radius 12 mm, an iris 11.7 mm across and corners about 26 mm apart.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.arrays import Array, Image
from gazeline.geometry.angles import angles_from_direction, direction_from_angles, rotation_facing

SIZE = (120, 72)  # twice a patch, for smooth edges
PX_PER_MM = 3.2
ALONG_LID = np.linspace(0, 1, 17)
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class View:
    """Projects points of the head's frame onto the canvas."""

    rotation: Array
    zoom: float

    def pixels(self, points_mm: Array) -> Array:
        return (points_mm @ self.rotation.T)[..., :2] * PX_PER_MM * self.zoom + np.divide(SIZE, 2)

    def mask(self, points_mm: Array, blur_px: float, line_px: int = 0) -> Array:
        """From 0 to 1: the polygon through the points, or a line along them."""
        canvas = np.zeros(SIZE[::-1], np.uint8)
        path = [(self.pixels(points_mm) * 2**SUBPIXEL_BITS).astype(np.int32)]
        if line_px:
            cv2.polylines(canvas, path, False, 255, line_px, cv2.LINE_AA, SUBPIXEL_BITS)
        else:
            cv2.fillPoly(canvas, path, 255, cv2.LINE_AA, SUBPIXEL_BITS)
        return cv2.GaussianBlur(canvas, (0, 0), blur_px).astype(np.float32) / 255


def smooth_noise(rng: np.random.Generator, columns: int) -> Array:
    coarse = rng.standard_normal((max(2, columns * 3 // 5), columns), dtype=np.float32)
    return cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC)


def lid(corners_mm: Array, middle_mm: Array, peak: float) -> Array:
    """An arch from corner to corner that is highest at the fraction `peak` of the way."""
    straight = corners_mm[0] + ALONG_LID[:, None] * (corners_mm[1] - corners_mm[0])
    bent = ALONG_LID ** (np.log(0.5) / np.log(peak))
    return straight + (4 * bent * (1 - bent))[:, None] * (middle_mm - corners_mm.mean(axis=0))


def disc(centre_mm: Array, axes: Array, radius_mm: float) -> Array:
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None]
    return centre_mm + radius_mm * (np.cos(turn) * axes[:, 0] + np.sin(turn) * axes[:, 1])


def draw_skin(rng: np.random.Generator, view: View, upper: Array, lower: Array) -> Array:
    skin = 0.6 + sum(rng.uniform(0, 0.2) / n * smooth_noise(rng, n) for n in (2, 4, 9, 24))
    skin += np.linspace(-1, 1, SIZE[1], dtype=np.float32)[:, None] * rng.uniform(-0.03, 0.14)
    socket = np.vstack([upper - [1, 3, 0], lower[::-1] + np.array([-1, 1, 0])]) * [1.15, 1, 1]
    skin *= 1 - rng.uniform(0.05, 0.45) * view.mask(socket, rng.uniform(4, 9))
    crease = upper * [1.12, rng.uniform(0.4, 1), 1] - [0, rng.uniform(1.5, 5.5), 0]
    skin *= 1 - rng.uniform(0, 0.6) * view.mask(crease, rng.uniform(1, 3), 3)
    bag = lower * [1, 1.2, 1] + [0, rng.uniform(2, 5), 0]
    skin *= 1 - rng.uniform(0, 0.3) * view.mask(bag, rng.uniform(2, 4), 3)
    brow = lid(np.array([[-16, -12, -9], [22, -10, 0]]), np.array([3, -16, -10]), 0.55)
    brow[:, 1] -= rng.uniform(0, 9)
    return skin * (1 - rng.uniform(0.1, 0.7) * view.mask(brow, 3, 12))


def draw_eyeball(rng: np.random.Generator, view: View, centre_mm: Array, axes: Array) -> Array:
    ball = rng.uniform(0.33, 0.78) * (1 + 0.08 * smooth_noise(rng, 3))
    ball *= 0.55 + 0.45 * view.mask(disc(centre_mm, view.rotation.T, 10.5), 7)
    iris = view.mask(disc(centre_mm - 10.5 * axes[:, 2], axes, rng.normal(5.85, 0.25)), 1.2)
    ball += iris * (0.06 + 0.3 * rng.random() ** 2 - ball)
    pupil = view.mask(disc(centre_mm - 11 * axes[:, 2], axes, rng.uniform(1.3, 3)), 1)
    ball += pupil * (0.05 - ball)
    if rng.random() < 0.6:
        spot = centre_mm - 5.5 * axes[:, 2] + np.array([*rng.normal(0, 1.6, 2), -4])
        glint = view.mask(disc(spot, view.rotation.T, rng.uniform(0.3, 1.1)), 1)
        ball += rng.uniform(0.1, 0.8) * glint
    return ball


def render_eye(
    rng: np.random.Generator, gaze_rad: Array, head_rad: Array, closed: bool = False
) -> Image:
    """An equalised 36x60 patch of a random person's left eye."""
    view = View(rotation_facing(head_rad), rng.normal(1.07, 0.05))
    in_head = angles_from_direction(direction_from_angles(gaze_rad) @ view.rotation)
    centre = rng.normal([0.3, -1.2, 7], [0.5, 0.6, 0.8])
    half, slant = rng.normal(13.2, 0.9), rng.normal(0.7, 0.8)
    corners = np.array([[-half, slant, -2], [half, -slant, 2]])
    # The upper lid follows the eye almost fully; the lower one, a little.
    low = np.radians(rng.normal(-23, 3.5)) + rng.uniform(0.25, 0.45) * in_head[0]
    high = np.radians(rng.normal(19, 4.5)) + rng.uniform(0.65, 0.9) * in_head[0]
    if closed:
        low = high = np.radians(rng.normal(-22, 9))
    else:
        high = max(high, low + np.radians(17))
    upper, lower = (
        lid(corners, centre + 13.2 * direction_from_angles(np.array([height, 0])), peak)
        for height, peak in (
            (high, rng.normal(0.47, 0.04) - 0.15 * in_head[1]),
            (low, rng.normal(0.55, 0.03)),
        )
    )
    picture = draw_skin(rng, view, upper, lower)
    if not closed:
        ball = draw_eyeball(rng, view, centre, rotation_facing(in_head))
        ball *= 1 - rng.uniform(0.2, 0.8) * view.mask(upper, rng.uniform(2, 4), 7)
        picture += view.mask(np.vstack([upper, lower[::-1]]), 1) * (ball - picture)
        picture *= 1 - rng.uniform(0, 0.5) * view.mask(lower + np.array([0, 0.7, 0]), 1.3, 2)
    lashes = view.mask(upper - [0, 0.4, 0], rng.uniform(0.8, 2.2), int(rng.integers(2, 7)))
    picture *= 1 - rng.uniform(0.5, 0.9) * lashes
    if rng.random() < 0.25:
        rim = disc(rng.normal([3, 3, -14], [3, 5, 1]), np.diag([1.5, 1, 1]), rng.uniform(12, 17))
        picture += view.mask(rim, 1, int(rng.integers(2, 8))) * (rng.random() ** 2 - picture)
    small = cv2.resize(picture, (60, 36), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.4, 1.1))
    small = small + rng.uniform(0.002, 0.015) * rng.standard_normal(small.shape)
    return cv2.equalizeHist((small * 220).clip(0, 255).astype(np.uint8))


def random_pose(rng: np.random.Generator) -> tuple[Array, Array]:
    """Gaze and head angles for a camera anywhere around a large screen."""
    gaze = np.radians(rng.uniform([-36, -38], [30, 38]))
    head = 0.4 * gaze + np.radians(rng.normal([9, -3], [9, 10]))
    return gaze, head
