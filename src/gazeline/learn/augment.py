"""Random changes to training patches that imitate other cameras, light and landmark errors."""

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image

ROWS, COLUMNS = np.mgrid[:36, :60].astype(np.float32)
SPARED_SHARE = 0.45
"""Of recorded eyes, which have been through a poor camera already."""
REDIRECTED_SHARE, RISE_RAD = 0.1, np.radians(10)


def misalign(patch: Image, rng: np.random.Generator, roll_rad: float) -> Image:
    """Shift and zoom the patch, and turn it anticlockwise by `roll_rad`."""
    height, width = patch.shape[:2]
    x, y, zoom = rng.standard_normal(3)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(roll_rad), 1 + 0.06 * zoom)
    matrix[:, 2] += 1.8 * x, 1.5 * y
    return cv2.warpAffine(patch, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def lid_travel() -> Array:
    """Pixels by which each point of an eye patch rises for a radian of upward gaze.

    In real patches the iris and the upper lid travel as on a lever of about 8 mm; the lower lid
    follows by a third; the corners and the skin around stay put.
    """
    across = (1 - ((COLUMNS - 30) / 25) ** 2).clip(0) ** 1.5
    down = np.interp(ROWS, [-4, 10, 18, 26, 38], [0, 1, 1, 0.4, 0])
    return (8 / 0.625 * across * down).astype(np.float32)


LID_TRAVEL = lid_travel()


def redirect(patch: Image, rise_rad: float) -> Image:
    """The same eye looking higher or lower: recorded data spans little vertical gaze."""
    rows = ROWS + np.float32(rise_rad) * LID_TRAVEL
    return cv2.remap(patch, COLUMNS, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def blend_alike(
    eyes: list[Image], gaze_rad: Array, head_rad: Array, rng: np.random.Generator
) -> tuple[list[Image], Array, Array]:
    """Half of the eyes get a share of whichever other one looks most nearly the same way."""
    apart = np.linalg.norm(gaze_rad[:, None] - gaze_rad, axis=2)
    np.fill_diagonal(apart, np.inf)
    partners, shares = apart.argmin(axis=1), rng.uniform(-0.5, 0.5, len(eyes)).clip(0)
    blends = [
        cv2.addWeighted(eye, 1 - share, eyes[partner], share, 0)
        for eye, partner, share in zip(eyes, partners, shares, strict=True)
    ]
    gaze_rad, head_rad = (
        angles + shares[:, None] * (angles[partners] - angles) for angles in (gaze_rad, head_rad)
    )
    return blends, gaze_rad, head_rad


def roll_angles(angles_rad: Array, roll_rad: Array) -> Array:
    """The labels of patches turned by `misalign`."""
    pitch, yaw, cos, sin = *angles_rad.T, np.cos(roll_rad), np.sin(roll_rad)
    return np.stack([cos * pitch - sin * yaw, sin * pitch + cos * yaw], axis=1)


def roughen(patch: Image, rng: np.random.Generator) -> Image:
    """Spoils a grey patch's fine detail, which in a rendered eye holds cues that real ones lack."""
    kernel = rng.normal(0, 0.12, (3, 3)).astype(np.float32)
    kernel[1, 1] += 1 - kernel.sum()
    picture = cv2.filter2D(patch.astype(np.float32), -1, kernel)
    picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.3))
    coarse = rng.standard_normal((rng.integers(6, 18), rng.integers(10, 30)), np.float32)
    blotches = cv2.resize(coarse, patch.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return (picture + rng.uniform(0, 25) * blotches).clip(0, 255).astype(np.uint8)


def uneven_light(size_px: tuple[int, int], rng: np.random.Generator) -> Array:
    """Soft patches of light and shade, at most 1, so that shading is no cue to the gaze."""
    coarse = rng.standard_normal((rng.integers(2, 6), rng.integers(2, 9)), np.float32)
    exponent = rng.uniform(0.05, 0.45) * cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC)
    return np.exp(exponent - exponent.max())


def degrade(patch: Image, rng: np.random.Generator) -> Image:
    """Relight the patch and, more often than not, see it through a poor camera."""
    height, width = patch.shape[:2]
    gamma, poor, shrink, noise, jpeg = rng.random(5)
    levels = (np.arange(256, dtype=np.float32) / 255) ** np.float32(2 ** (1.4 * gamma - 0.7))
    light = uneven_light((width, height), rng).reshape(height, width, *[1] * (patch.ndim - 2))
    picture: Array = (cv2.LUT(patch, levels) + 0.2) * light
    picture *= 220 / picture.max()
    if poor < 0.6:
        scale = 0.28 + 0.6 * shrink
        size = (round(width * scale), round(height * scale))
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        picture += 10 * noise**2 * rng.standard_normal(picture.shape, dtype=np.float32)
    patch = cv2.convertScaleAbs(picture)
    if poor < 0.2:
        encoded = cv2.imencode(".jpg", patch, (cv2.IMWRITE_JPEG_QUALITY, int(20 + 50 * jpeg)))[1]
        patch = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return cv2.resize(patch, (width, height))


def vary(
    patches: dict[str, list[Image]],
    gaze_rad: Array,
    head_rad: Array,
    rng: np.random.Generator,
    is_spared: Array | None = None,
) -> tuple[dict[str, list[Image]], Array, Array]:
    """A batch, misaligned and, unless spared, degraded, with labels to match."""
    rolls = rng.normal(0, 0.06, len(gaze_rad))
    varied: dict[str, list[Image]] = {name: [] for name in patches}
    for name, images in patches.items():
        for n, image in enumerate(images):
            patch = misalign(image, rng, rolls[n])
            varied[name].append(
                patch if is_spared is not None and is_spared[n] else degrade(patch, rng)
            )
    head_noise = np.radians(rng.normal(0, [7.5, 5], head_rad.shape))
    return varied, roll_angles(gaze_rad, rolls), roll_angles(head_rad, rolls) + head_noise
