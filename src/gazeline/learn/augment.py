"""Random changes to training patches that imitate other cameras, light and landmark errors."""

import cv2
import numpy as np

from gazeline.arrays import Array, Image
from gazeline.geometry.normalise import equalise

ROWS, COLUMNS = np.mgrid[:36, :60].astype(np.float32)


def misalign(patch: Image, rng: np.random.Generator, roll_rad: float) -> Image:
    """Shift and zoom the patch, and turn it anticlockwise by `roll_rad`."""
    height, width = patch.shape[:2]
    x, y, zoom = rng.standard_normal(3)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(roll_rad), 1 + 0.06 * zoom)
    matrix[:, 2] += 1.8 * x, 1.5 * y
    return cv2.warpAffine(patch, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def lid_travel() -> Array:
    """Pixels by which each point of an eye patch rises for a radian of upward gaze.

    The iris and the upper lid ride on the eyeball, about 11 mm from its centre; the lower lid
    follows by a third; the corners and the skin around stay put.
    """
    across = (1 - ((COLUMNS - 30) / 25) ** 2).clip(0) ** 1.5
    down = np.interp(ROWS, [-4, 10, 18, 26, 38], [0, 1, 1, 0.4, 0])
    return (11 / 0.625 * across * down).astype(np.float32)


LID_TRAVEL = lid_travel()


def redirect(patch: Image, rise_rad: float) -> Image:
    """The same eye looking higher or lower: recorded data spans little vertical gaze."""
    rows = ROWS + np.float32(rise_rad) * LID_TRAVEL
    return cv2.remap(patch, COLUMNS, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def shut(patch: Image, rng: np.random.Generator) -> Image:
    """The same eye closed: the skin above is drawn down to a line of lashes."""
    sag = rng.uniform(-1, 6) * (1 - ((COLUMNS - 30) / 26) ** 2).clip(0) + rng.uniform(16, 21)
    below = ROWS - sag
    rows = np.where(below < 0, ROWS / sag * rng.uniform(4, 9), 27 + 0.55 * below).astype("f4")
    skin = cv2.remap(patch, COLUMNS, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    lashes = np.exp(-((below / rng.uniform(1, 3.5)) ** 2) - ((COLUMNS - 30) / 24) ** 6)
    return ((60 + 0.75 * skin) * (1 - rng.uniform(0.6, 1) * lashes)).astype(np.uint8)


def roll_angles(angles_rad: Array, roll_rad: Array) -> Array:
    """The labels of patches turned by `misalign`."""
    pitch, yaw, cos, sin = *angles_rad.T, np.cos(roll_rad), np.sin(roll_rad)
    return np.stack([cos * pitch - sin * yaw, sin * pitch + cos * yaw], axis=1)


def degrade(patch: Image, rng: np.random.Generator) -> Image:
    """Relight the patch and, half the time, see it through a poor camera."""
    height, width = patch.shape[:2]
    gamma, x_slope, y_slope, poor, shrink, noise, jpeg = rng.random(7)
    levels = (np.arange(256, dtype=np.float32) / 255) ** np.float32(2 ** (1.4 * gamma - 0.7))
    ramp = np.array([[x_slope, y_slope], [1 - y_slope, 1 - x_slope]], np.float32) * 0.5 + 0.5
    light = cv2.resize(ramp, (width, height)).reshape(height, width, *[1] * (patch.ndim - 2))
    picture: Array = (200 * cv2.LUT(patch, levels) + 40) * light
    if poor < 0.5:
        scale = 0.28 + 0.6 * shrink
        size = (round(width * scale), round(height * scale))
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        picture += 10 * noise**2 * rng.standard_normal(picture.shape, dtype=np.float32)
    patch = cv2.convertScaleAbs(picture)
    if poor < 0.15:
        encoded = cv2.imencode(".jpg", patch, (cv2.IMWRITE_JPEG_QUALITY, int(20 + 50 * jpeg)))[1]
        patch = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return equalise(cv2.resize(patch, (width, height)))


def hide(patch: Image, rng: np.random.Generator) -> Image:
    """What a grey patch might show with a hand, hair or a plaster over the eye."""
    height, width = patch.shape
    if rng.random() < 0.3:  # the skin below the eye, enlarged
        left = rng.integers(width // 2)
        return cv2.resize(patch[-height // 5 :, left : left + width // 2], (width, height))
    picture = np.zeros((height, width), np.float32)
    for _ in range(2):
        coarse = rng.standard_normal(np.exp(rng.uniform(0.7, 3.4, 2)).astype(int), np.float32)
        picture += rng.random() * cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.convertScaleAbs(picture, alpha=10 ** rng.uniform(-1, 1.7), beta=128)


def vary(
    patches: dict[str, list[Image]], gaze_rad: Array, head_rad: Array, rng: np.random.Generator
) -> tuple[dict[str, list[Image]], Array, Array]:
    """A batch, misaligned and degraded, with labels to match."""
    rolls = rng.normal(0, 0.06, len(gaze_rad))
    varied = {
        name: [
            degrade(misalign(patch, rng, roll), rng)
            for patch, roll in zip(images, rolls, strict=True)
        ]
        for name, images in patches.items()
    }
    head_noise = np.radians(rng.normal(0, [7.5, 5], head_rad.shape))
    return varied, roll_angles(gaze_rad, rolls), roll_angles(head_rad, rolls) + head_noise
