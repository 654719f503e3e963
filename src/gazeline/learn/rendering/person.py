"""A made-up person: the shape, colours and habits that stay the same in all their looks."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.learn.rendering.assets import SKIN_PX, Assets
from gazeline.learn.rendering.eyeball import Eyeball, random_eyeball
from gazeline.learn.rendering.glasses import Glasses, random_glasses

SHARE_IN_GLASSES, SHARE_WITH_FOLD = 0.4, 0.3
TEAR_DUCT_MM = np.array([-15, 2.5, -9.5])


@dataclass(frozen=True, eq=False)
class LidHabits:
    upper_rest_rad: float
    lower_rest_rad: float
    """How much higher than on the mesh each lid rests."""
    upper_gain: float
    lower_gain: float
    """The share of the eye's pitch that each lid follows."""
    corner_gain: float
    """The share of it that the corners follow."""
    sideways_gain: float
    """The share of the iris's sideways travel by which it drags the lids along."""
    hood_mm: float
    """How far the skin above the upper lid bulges over it."""


@dataclass(frozen=True, eq=False)
class Lashes:
    length_mm: float
    darkness: float
    curl: float
    liner: float
    """How dark the lids' rim is, from thick roots or make-up."""
    scatter: Array
    """For each lash, random numbers that place and tilt it."""


@dataclass(frozen=True, eq=False)
class Person:
    shape_mm: Array
    """The control mesh at rest."""
    skin: Array
    """Reflectance, with the lid up and with it down."""
    shine: float
    waterline: float
    """How much brighter than the skin the lower lid's wet margin and the tear duct are."""
    socket_shade: float
    eyeball_shade: float
    """How much light the lids and lashes keep from the eyeball's edge."""
    eyeball: Eyeball
    lids: LidHabits
    lashes: Lashes
    glasses: Glasses | None
    eyes_apart_mm: float
    zoom: float
    """A patch's scale is set by the size of the whole face, and by any lens."""
    landmark_drift: float
    """The share of the iris's travel by which landmarks, and so the patch, follow it."""


def random_skin(assets: Assets, rng: np.random.Generator) -> Array:
    first, second = assets.skins[rng.integers(len(assets.skins), size=2)]
    share = rng.beta(0.5, 0.5)
    skin, size = share * first + (1 - share) * second, (SKIN_PX, SKIN_PX)
    blotches = cv2.resize(rng.standard_normal((20, 20)), size, interpolation=cv2.INTER_CUBIC)
    linear = skin ** rng.uniform(0.8, 2.4) * np.exp(rng.uniform(0, 0.12) * blotches)
    is_dark = rng.random() < 0.2
    tone = rng.uniform(0.12, 0.3) if is_dark else rng.uniform(0.3, 0.6)
    return (linear * tone / np.median(linear)).astype(np.float32)


def random_lids(rng: np.random.Generator) -> LidHabits:
    upper_deg, lower_deg = rng.normal(3.5, 3), rng.normal(-2, 2.5)
    hood_mm = rng.uniform(0, 1)
    kind = rng.choice(["usual", "narrow", "drooping"], p=[0.7, 0.22, 0.08])
    if kind == "narrow":
        upper_deg, lower_deg, hood_mm = upper_deg - 4, lower_deg + 3, rng.uniform(1, 2.5)
    elif kind == "drooping":
        upper_deg -= rng.uniform(5, 11)
    return LidHabits(
        upper_rest_rad=np.radians(upper_deg),
        lower_rest_rad=np.radians(lower_deg),
        upper_gain=rng.uniform(0.65, 0.95),
        lower_gain=rng.uniform(0.25, 0.5),
        corner_gain=rng.uniform(0.1, 0.45),
        sideways_gain=rng.uniform(0, 0.15),
        hood_mm=hood_mm,
    )


def random_shape_mm(assets: Assets, rng: np.random.Generator) -> Array:
    """The scans' own modes, and what they lack: slanted and short eyes, and an inner fold."""
    weights = rng.standard_normal(len(assets.modes_mm)).clip(-2.2, 2.2)
    shape_mm = assets.mean_mm + np.tensordot(weights, assets.modes_mm, 1)
    shape_mm[:, 1] += rng.normal(0, 0.06) * shape_mm[:, 0]
    shape_mm[:, 0] *= rng.uniform(0.9, 1.02)
    if rng.random() < SHARE_WITH_FOLD:
        near_duct = np.exp(-np.square((shape_mm - TEAR_DUCT_MM) / 5).sum(axis=1))
        shape_mm += np.outer(near_duct, rng.uniform(0.3, 1) * np.array([3, 0.5, -1.5]))
    return shape_mm


def random_person(assets: Assets, rng: np.random.Generator) -> Person:
    glasses = random_glasses(rng) if rng.random() < SHARE_IN_GLASSES else None
    return Person(
        shape_mm=random_shape_mm(assets, rng),
        skin=random_skin(assets, rng),
        waterline=rng.uniform(0.55, 1.35),
        shine=rng.uniform(0, 0.12),
        socket_shade=rng.uniform(0, 0.35),
        eyeball_shade=rng.uniform(0.4, 1.1),
        eyeball=random_eyeball(assets, rng),
        lids=random_lids(rng),
        lashes=Lashes(
            length_mm=rng.uniform(3, 8),
            darkness=rng.uniform(0.25, 0.9),
            curl=rng.uniform(0, 1),
            liner=rng.uniform(0.1, 0.9),
            scatter=rng.standard_normal((rng.integers(30, 90), 3)),
        ),
        glasses=glasses,
        eyes_apart_mm=rng.normal(63, 3.5),
        zoom=rng.normal(1.1, 0.06) * (glasses.magnification if glasses else 1),
        landmark_drift=rng.uniform(0, 0.5),
    )
