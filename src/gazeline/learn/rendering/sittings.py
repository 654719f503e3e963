"""Where a rendered person sits and looks, and what their lids do meanwhile."""

from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.angles import direction_from_angles, rotation_facing
from gazeline.geometry.normalise import View

SCREENS_DEG = {
    "below the camera": (-11, 0),
    "above the camera": (11, 0),
    "right of the camera": (-3, 17),
    "left of the camera": (-3, -17),
}
SCREEN_SHARES = [0.62, 0.22, 0.08, 0.08]
SCREEN_REACH_DEG = np.array([12, 20])
AWAY_SHARE, AWAY_SPREAD_DEG = 0.25, np.array([14, 18])
"""Some looks leave the screen, for a keyboard or the room."""
EYE_RANGE_RAD = np.radians([[-36, -35], [22, 35]])
"""From the way the head points, as the datasets measure that."""
HALF_BLINKS, FULL_BLINKS = 0.12, 0.04


@dataclass(frozen=True, eq=False)
class Sitting:
    screen_rad: Array
    """The gaze that meets the screen's middle."""
    posture_rad: Array
    distance_mm: float


@dataclass(frozen=True, eq=False)
class Look:
    """In the frame of a camera that is aimed between the eyes."""

    head_rotation: Array
    between_eyes_mm: Array
    target_mm: Array

    def view(self, from_between_mm: float) -> View:
        """Of the eye that lies so far to the person's left."""
        eye_mm = self.between_eyes_mm + from_between_mm * self.head_rotation[:, 0]
        return View.at(eye_mm, self.head_rotation)


def random_sitting(rng: np.random.Generator) -> Sitting:
    screen_deg = rng.choice(list(SCREENS_DEG.values()), p=SCREEN_SHARES) + rng.normal(0, 2, 2)
    posture_deg = 0.5 * screen_deg + rng.normal([12, 0], [7, 6])
    return Sitting(np.radians(screen_deg), np.radians(posture_deg), rng.uniform(400, 900))


def random_look(sitting: Sitting, rng: np.random.Generator) -> Look:
    if rng.random() < AWAY_SHARE:
        aside_rad = np.radians(rng.normal(0, AWAY_SPREAD_DEG))
    else:
        aside_rad = np.radians(rng.uniform(-SCREEN_REACH_DEG, SCREEN_REACH_DEG))
    head_rad = sitting.posture_rad + rng.uniform(0, 0.6) * aside_rad
    head_rad += np.radians(rng.normal(0, [4, 6]))
    gaze_rad = head_rad + (sitting.screen_rad + aside_rad - head_rad).clip(*EYE_RANGE_RAD)
    between_eyes_mm = np.array([0, 0, sitting.distance_mm])
    target_mm = between_eyes_mm + sitting.distance_mm * direction_from_angles(gaze_rad)
    return Look(rotation_facing(head_rad), between_eyes_mm, target_mm)


def random_closure(rng: np.random.Generator) -> float:
    kinds = [0, rng.random(), 1]
    return rng.choice(kinds, p=[1 - HALF_BLINKS - FULL_BLINKS, HALF_BLINKS, FULL_BLINKS])
