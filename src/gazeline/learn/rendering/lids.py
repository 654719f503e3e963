"""The lids: they follow the gaze, close in a blink, and lie on the eyeball."""

from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import Array
from gazeline.learn.rendering.assets import Assets
from gazeline.learn.rendering.eyeball import TurnedEyeball
from gazeline.learn.rendering.person import Person

UPPER, LOWER = np.arange(1, 10), np.arange(19, 10, -1)
"""Places in a loop, from the nose outwards."""
ON_THE_BALL = np.arange(3, 18)
"""The other places surround the tear duct."""
MIDDLE = slice(4, 6)
LOOP_TRAVEL = np.array([1, 1, 0.95, 0.7, 0.35, 0.12])
LOOP_CLEARANCE_MM = np.array([0, 0.8, 1.2, 1.4, 1.5, 1.5])
LOOP_HOOD = np.array([0, 0, 0.1, 0.5, 1, 0.6])
DRAG_AROUND = np.interp(np.arange(20), [0, 4, 7, 10, 13, 16, 20], [0.2, 1, 1, 0.5, 1, 1, 0.2])
LOWER_SHARE_OF_BLINK = 0.12


@dataclass(frozen=True, eq=False)
class Lids:
    """The skin in one look, in the head's frame."""

    skin_mm: Array
    """The smooth mesh."""
    upper_rim_mm: Array
    """Where the upper lashes grow, from the nose outwards."""
    between_corners_mm: Array
    lowered: float
    """How far the upper lid is down, from 0 at rest to 1 when shut."""
    gap: float
    """Between the lids' middles, as a share of the eye's width."""


def elevation_rad(points_mm: Array) -> Array:
    return np.arctan2(-points_mm[..., 1], -points_mm[..., 2])


def raised(points_mm: Array, angle_rad: Array) -> Array:
    """Turned upwards about the x axis."""
    x, y, z = np.moveaxis(points_mm, -1, 0)
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return np.stack([x, y * cos + z * sin, z * cos - y * sin], axis=-1)


def lid_travel_rad(
    person: Person, apart_rad: Array, pitch_rad: float, squint_rad: float, closure: float
) -> tuple[Array, Array]:
    """How far each place of the upper and the lower lid rises further than the corners."""
    habits, fade = person.lids, apart_rad / apart_rad.max()
    upper_gain, lower_gain = np.subtract([habits.upper_gain, habits.lower_gain], habits.corner_gain)
    upper = fade * (habits.upper_rest_rad + upper_gain * pitch_rad - squint_rad)
    lower = fade * (habits.lower_rest_rad + lower_gain * pitch_rad + squint_rad / 2)
    upper = np.maximum(upper, lower - 0.7 * apart_rad)  # who looks at something can see it
    # A little past meeting, as smoothing the mesh draws the lids apart again.
    closing = 1.06 * closure * (apart_rad + upper - lower)
    return upper - (1 - LOWER_SHARE_OF_BLINK) * closing, lower + LOWER_SHARE_OF_BLINK * closing


def outside(eyeball: TurnedEyeball, points_mm: Array, clearance_mm: Array, touch: bool) -> Array:
    """The points pushed out of the ball, or with `touch` laid onto it."""
    offsets = points_mm - eyeball.centre_mm
    distances = np.linalg.norm(offsets, axis=1)
    directions = offsets / distances[:, None]
    wanted = eyeball.radius_along(directions) + clearance_mm
    distances = wanted if touch else np.maximum(distances, wanted)
    return eyeball.centre_mm + directions * distances[:, None]


def pose_lids(
    assets: Assets,
    person: Person,
    eyeball: TurnedEyeball,
    pitch_rad: float,
    squint_rad: float,
    closure: float,
) -> Lids:
    mesh, loops = person.shape_mm.copy(), assets.loops
    upper, lower = loops[:, UPPER], loops[:, LOWER]
    apart_rad = (elevation_rad(mesh[upper[0]]) - elevation_rad(mesh[lower[0]])).clip(0.01)
    upper_rad, lower_rad = lid_travel_rad(person, apart_rad, pitch_rad, squint_rad, closure)
    mesh[upper] = raised(mesh[upper], np.outer(LOOP_TRAVEL, upper_rad))
    mesh[lower] = raised(mesh[lower], np.outer(LOOP_TRAVEL, lower_rad))
    mesh[loops] = raised(mesh[loops], LOOP_TRAVEL[:, None] * person.lids.corner_gain * pitch_rad)
    hood_mm = person.lids.hood_mm * np.outer(LOOP_HOOD, np.sqrt(apart_rad / apart_rad.max()))
    mesh[upper] += hood_mm[..., None] * [0, 0.6, -1]
    iris_aside_mm = -person.eyeball.iris_depth_mm * eyeball.rotation[0, 2]
    mesh[loops, 0] += person.lids.sideways_gain * iris_aside_mm * np.outer(LOOP_TRAVEL, DRAG_AROUND)

    margin = loops[0, ON_THE_BALL]
    mesh[margin] = outside(eyeball, mesh[margin], np.zeros(1), touch=True)
    clearance_mm = np.full(len(mesh), 0.1)
    clearance_mm[loops] = LOOP_CLEARANCE_MM[:, None]
    mesh = outside(eyeball, mesh, clearance_mm, touch=False)
    skin_mm = assets.subdivision @ mesh
    skin_mm = outside(eyeball, skin_mm, assets.subdivision @ clearance_mm, touch=False)

    inner_mm, outer_mm = mesh[loops[1, [19, 0]]].mean(axis=0), mesh[loops[1, 10]]
    gap_mm = (mesh[lower[0, MIDDLE], 1] - mesh[upper[0, MIDDLE], 1]).mean()
    return Lids(
        skin_mm=skin_mm,
        upper_rim_mm=mesh[loops[1, 2:11]],
        between_corners_mm=(inner_mm + outer_mm) / 2,
        lowered=float(np.clip(-upper_rad[MIDDLE].mean() / apart_rad.max(), 0, 1)),
        gap=max(0, float(gap_mm / np.linalg.norm(outer_mm - inner_mm))),
    )
