"""Directions and their (pitch, yaw) angles.

Positive pitch is up, positive yaw is the person's right, and (0, 0) points against the z axis.
Every function takes any number of leading axes.
"""

import numpy as np

from gazeline.core.arrays import Angles, Array, Rotation, Vectors, unit

MIRROR = np.array([1.0, -1.0])
"""What a left-right flip does to (pitch, yaw)."""


def direction_from_angles(angles_rad: Angles) -> Vectors:
    """A unit vector.

    >>> direction_from_angles(np.radians([30, 0])).round(2) + 0
    array([ 0.  , -0.5 , -0.87])
    """
    pitch, yaw = angles_rad[..., 0], angles_rad[..., 1]
    level = np.cos(pitch)
    direction = np.empty((*pitch.shape, 3))
    direction[..., 0] = -level * np.sin(yaw)
    direction[..., 1] = -np.sin(pitch)
    direction[..., 2] = -level * np.cos(yaw)
    return direction


def angles_from_direction(direction: Vectors) -> Angles:
    x, y, z = direction[..., 0], direction[..., 1], direction[..., 2]
    angles = np.empty((*x.shape, 2))
    angles[..., 0] = np.arctan2(-y, np.hypot(x, z))
    angles[..., 1] = np.arctan2(-x, -z)
    return angles


def head_angles(rotation: Rotation) -> Angles:
    """Where the face points, given the rotation from the head's frame."""
    return angles_from_direction(-rotation[..., :, 2])


def rotation_facing(angles_rad: Angles) -> Rotation:
    """The rotation without roll that points -z along the angles."""
    z = -direction_from_angles(angles_rad)
    x = np.array([np.cos(angles_rad[1]), 0, -np.sin(angles_rad[1])])
    return np.stack([x, np.cross(z, x), z], axis=1)


def head_roll(rotation: Rotation) -> float:
    """The turn about the way the face points; positive is clockwise in the image."""
    level_x = unit(np.array([rotation[2, 2], 0.0, -rotation[0, 2]]))
    return float(np.arctan2(-level_x @ rotation[:, 1], level_x @ rotation[:, 0]))


def angle_between(first: Vectors, second: Vectors) -> Array:
    across = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.arctan2(across, (first * second).sum(axis=-1))


def error_deg(estimate_rad: Angles, truth_rad: Angles) -> Array:
    """The angle between two gazes given as (pitch, yaw)."""
    return np.degrees(
        angle_between(direction_from_angles(estimate_rad), direction_from_angles(truth_rad))
    )


def scale_depth(angles_rad: Angles, scale: Array) -> Angles:
    """Zhang 2018 labels as Sugano 2014 labels; with `1 / scale`, the other way."""
    direction = direction_from_angles(angles_rad)
    direction[..., 2] *= scale
    return angles_from_direction(direction)
