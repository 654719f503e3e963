"""The screen's pose from its reflections (Takahashi, Nobuhara and Matsuyama, CVPR 2012).

The camera cannot see the screen, so it is shown a mirror held at three or more tilts. A mirror
is the plane n·p + d = 0, with n facing the camera.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from gazeline.core.arrays import Array, unit
from gazeline.core.errors import GazelineError
from gazeline.geometry.camera import Camera

LEAST_TILT_RAD = np.radians(5)
LEAST_SECOND_AXIS = 0.1
WORST_ERROR_OF_WIDTH = 0.003
MOST_STEPS, NUDGE = 200, 1e-6
ADVICE = "Tilt the mirror by 10° or more: left and right in some photos, up and down in others."


@dataclass(frozen=True)
class Reflection:
    """Board points (x, y, 0) in the screen's frame, and where one photo shows them."""

    points_mm: Array
    pixels: Array


@dataclass(frozen=True)
class ScreenPose:
    rotation: Array
    translation_mm: Array
    error_px: float


def reflect(points_mm: Array, plane_mm: Array) -> Array:
    """`plane_mm` is n times d."""
    normal = unit(plane_mm)
    return points_mm - 2 * np.outer(points_mm @ normal + np.linalg.norm(plane_mm), normal)


def mirror_normals(seen_mm: Array) -> Array:
    """Two reflections of a point differ at right angles to the line where the mirrors meet."""
    meeting: list[list[Array]] = [[] for _ in seen_mm]
    for first, second in combinations(range(len(seen_mm)), 2):
        _, strengths, axes = np.linalg.svd(seen_mm[first] - seen_mm[second], full_matrices=False)
        for mirror in (first, second):  # nearly parallel mirrors say little
            meeting[mirror].append(axes[2] * strengths[1])
    normals, second_axis = [], []
    for lines in meeting:
        _, strengths, axes = np.linalg.svd(lines)
        normals.append(-axes[2] * np.sign(axes[2, 2]))
        second_axis.append(strengths[1] / max(strengths[0], 1e-12))
    if np.median(second_axis) < LEAST_SECOND_AXIS:
        raise GazelineError(f"The mirror was only tilted about one axis. {ADVICE}")
    return np.array(normals)


def linear_solution(points_mm: Array, seen_mm: Array) -> Array:
    """Rotation vector, translation and each mirror's plane, end to end."""
    normals, count = mirror_normals(seen_mm), len(seen_mm)
    rows, values = [], []
    for mirror, (normal, seen) in enumerate(zip(normals, seen_mm, strict=True)):
        distances = 2 * np.outer(normal, np.arange(count) == mirror)
        rows += [np.c_[np.eye(3), x * np.eye(3), y * np.eye(3), distances] for x, y, _ in points_mm]
        values.append((seen - 2 * np.outer(seen @ normal, normal)).ravel())
    solved = np.linalg.lstsq(np.vstack(rows), np.concatenate(values))[0]
    x, y = unit(solved[3:9].reshape(2, 3))
    left, _, right = np.linalg.svd(np.c_[x, y, np.cross(x, y)])
    planes = normals * solved[9:, None]
    return np.concatenate([cv2.Rodrigues(left @ right)[0].ravel(), solved[:3], planes.ravel()])


def refined(misses: Callable[[Array], Array], values: Array) -> Array:
    """Levenberg and Marquardt's least squares. SciPy would add a quarter to the install."""
    damping, now = 1e-3, misses(values)
    for _ in range(MOST_STEPS):
        slopes = np.array([misses(values + nudge) - now for nudge in NUDGE * np.eye(len(values))])
        curvature = slopes @ slopes.T
        damped = curvature + damping * np.diag(curvature.diagonal())
        tried = values - NUDGE * np.linalg.solve(damped, slopes @ now)
        then = misses(tried)
        gain = 1 - (then @ then) / (now @ now + 1e-30)
        if abs(gain) < 1e-9:
            break
        if gain > 0:
            values, now = tried, then
        damping *= 0.2 if gain > 0 else 5
    return values


def screen_pose(reflections: Sequence[Reflection], camera: Camera) -> ScreenPose:
    if len(reflections) < 3:
        raise GazelineError(
            f"The board was found in {len(reflections)} photos; 3 are needed. {ADVICE}"
        )
    points = np.unique(np.vstack([seen.points_mm for seen in reflections]), axis=0)
    images, facing = [], []
    for seen in reflections:
        _, turn, shift = cv2.solvePnP(seen.points_mm, seen.pixels, camera.matrix, camera.distortion)
        images.append(points @ cv2.Rodrigues(turn)[0].T + shift.ravel())
        facing.append(cv2.Rodrigues(turn)[0][:, 2])
    # A reflection turns twice as far as its mirror.
    if np.arccos((np.array(facing) @ np.transpose(facing)).min().clip(-1, 1)) / 2 < LEAST_TILT_RAD:
        raise GazelineError(f"The mirror hardly turned between the photos. {ADVICE}")

    def misses(values: Array) -> Array:
        rotation = cv2.Rodrigues(values[:3])[0]
        return np.concatenate(
            [
                camera.project(reflect(seen.points_mm @ rotation.T + values[3:6], plane))
                - seen.pixels
                for seen, plane in zip(reflections, values[6:].reshape(-1, 3), strict=True)
            ]
        ).ravel()

    best = refined(misses, linear_solution(points, np.array(images)))
    error_px = float(np.linalg.norm(misses(best).reshape(-1, 2), axis=1).mean())
    if error_px > WORST_ERROR_OF_WIDTH * max(camera.size_px):
        raise GazelineError(
            f"No screen pose fits these photos (they are {error_px:.1f} px off). Use a flat "
            "mirror, show the board full screen, and keep the camera and the screen still."
        )
    return ScreenPose(cv2.Rodrigues(best[:3])[0], best[3:6], error_px)
