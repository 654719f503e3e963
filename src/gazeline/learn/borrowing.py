"""Completes a frame that lacks an eye or the face, for the networks that take them all."""

import numpy as np
from scipy.spatial import KDTree

from gazeline.core.arrays import Array
from gazeline.learn.datasets.records import LEFT, RIGHT

HEAD_WEIGHT = 0.2
"""A partner's head pose matters so much beside its gaze."""
FARTHEST_GAZE_RAD = np.radians(5)
NEAREST_FACES = 8


def paired_lone_eyes(rows: Array) -> Array:
    """Rows of a left eye and a right one, of one person and day, that look nearly the same way.

    Each eye's gaze is measured from its own line to the camera, so for a target near the camera
    both have about the same label.
    """
    has, gaze_rad = np.array(rows["has"]), np.array(rows["gaze_rad"])
    is_lone = has[:, LEFT] != has[:, RIGHT]
    pairs = [np.zeros((0, 2), int)]
    if not is_lone.any():
        return pairs[0]
    places = np.concatenate([gaze_rad, HEAD_WEIGHT * rows["head_rad"]], axis=2)
    days = np.unique(np.strings.add(rows["person"] + "/", rows["day"]), return_inverse=True)[1]
    for day in np.split(np.argsort(days, kind="stable"), np.bincount(days).cumsum()[:-1]):
        for own, other in ((LEFT, RIGHT), (RIGHT, LEFT)):
            lone, offered = day[is_lone[day] & has[day, own]], day[has[day, other]]
            if len(lone) and len(offered):
                partners = offered[KDTree(places[offered, other]).query(places[lone, own])[1]]
                pairs.append(np.c_[lone, partners] if own == LEFT else np.c_[partners, lone])
    left, right = np.unique(np.concatenate(pairs), axis=0).T
    apart_rad = np.linalg.norm(gaze_rad[left, LEFT] - gaze_rad[right, RIGHT], axis=1)
    return np.c_[left, right][apart_rad < FARTHEST_GAZE_RAD]


def faces_at(head_rad: Array, offered_rad: Array) -> Array:
    """For each head pose, one of the faces nearest to it, so that no face tells of a gaze."""
    count = min(NEAREST_FACES, len(offered_rad))
    nearest = KDTree(offered_rad).query(head_rad, k=range(1, count + 1))[1]
    chosen = np.random.default_rng(0).integers(count, size=len(head_rad))
    return nearest[np.arange(len(head_rad)), chosen]
