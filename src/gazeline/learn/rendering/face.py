"""Whole faces, from a deformable head without textures (ICT-FaceKit, Li et al., 2020).

They show a head pose and little else: the eyes are dark holes, and brows, lips, beards and hair
are painted on. Lengths are millimetres, with x to the person's left and y down.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.geometry.angles import direction_from_angles, rotation_facing
from gazeline.geometry.normalise import FACE
from gazeline.learn.datasets.reading import read_arrays
from gazeline.learn.rendering.canvas import blurred
from gazeline.learn.rendering.light import random_light
from gazeline.learn.rendering.raster import FAR_MM, rasterise, vertex_normals

HEAD_MESH = "head.npz"
VERTICES = 11_248
EYE_CORNERS, MOUTH_CORNERS = [1507, 1528, 3742, 3721], [5708, 6213]
"""Vertices, from ICT-FaceKit's list of landmarks."""
POSES_DEG = np.array([[9, 0], [17, 16]])
"""The mean pitch and yaw, and their spread."""


@dataclass(frozen=True, eq=False)
class Head:
    mean_mm: Array
    modes_mm: Array
    expressions_mm: Array
    triangles: Array


def load_head(folder: Path) -> Head:
    path = folder / HEAD_MESH
    *shapes, triangles = read_arrays(path, ("mean_mm", "modes_mm", "expressions_mm", "triangles"))
    is_sound = (
        all(one.shape[-2:] == (VERTICES, 3) and np.isfinite(one).all() for one in shapes)
        and [one.ndim for one in shapes] == [2, 3, 3]
        and triangles.shape[1:] == (3,)
        and triangles.dtype.kind in "iu"
        and 0 <= triangles.min() <= triangles.max() < VERTICES
    )
    if not is_sound:
        raise GazelineError(f"{path} is not the head that docs/data.md describes.")
    mean_mm, modes_mm, expressions_mm = (one.astype(np.float32) for one in shapes)
    return Head(mean_mm, modes_mm, expressions_mm, triangles.astype(np.int32))


def within(reach: Array, softness: float = 0.25) -> Array:
    """1 where `reach` is well under 1, fading to 0 beyond it."""
    return ((1 - reach) / softness + 0.5).clip(0, 1)


def random_reflectance(head: Head, rng: np.random.Generator) -> Array:
    """Of each vertex."""
    eyes_mm, mouth_mm = (head.mean_mm[some].mean(axis=0) for some in (EYE_CORNERS, MOUTH_CORNERS))
    aside, below, behind = (head.mean_mm - eyes_mm).T
    aside, below_mouth = abs(aside), below - (mouth_mm - eyes_mm)[1]
    arch = rng.uniform(15, 23) - ((aside - 34) / 9) ** 2
    brows = within(np.hypot((aside - 33) / 24, (below + arch) / rng.uniform(2.5, 6)), 0.6)
    lashes = within(np.hypot((aside - 32) / 17, below / 7), 0.8)
    lips = within(np.hypot(aside / 26, below_mouth / rng.uniform(6, 11)))
    beard = within(np.hypot(aside / rng.uniform(30, 90), (below_mouth - 25) / 45), 0.5) * (1 - lips)
    hair = np.maximum(
        1 - within(-below / rng.uniform(25, 80)), 1 - within(behind / rng.uniform(25, 110))
    )
    darkness = rng.uniform([0.3, 0.2, 0.1, -1.5, 0.3], [0.85, 0.7, 0.45, 0.8, 0.95]).clip(0)
    return (1 - darkness[:, None] * [brows, lashes, lips, beard, hair]).prod(axis=0)


def in_own_frame(vertices_mm: Array) -> Array:
    """As the datasets have it: the eyes' and the mouth's corners lie in a plane around zero."""
    eyes_mm, mouth_mm = (vertices_mm[some].mean(axis=0) for some in (EYE_CORNERS, MOUTH_CORNERS))
    _, down, back = mouth_mm - eyes_mm
    upright = rotation_facing(np.array([np.arctan2(-back, down), 0]))
    return (vertices_mm - (2 * eyes_mm + mouth_mm) / 3) @ upright


def frames_of_glasses(rng: np.random.Generator) -> Array:
    """Lines of points, in the face's own frame."""
    half_mm, turns = rng.uniform([22, 12], [28, 21]), np.linspace(0, 2 * np.pi, 20)
    outline = np.c_[np.cos(turns), np.sin(turns)]
    outline = np.sign(outline) * abs(outline) ** rng.uniform(0.4, 1) * half_mm
    rims = [np.c_[outline + np.array([x, -20]), np.full(20, -22)] for x in (-33, 33)]
    return np.array(rims)


def render_face(
    head: Head,
    vertices_mm: Array,
    reflectance: Array,
    glasses_mm: Array | None,
    head_rad: Array,
    rng: np.random.Generator,
) -> Image:
    rotation, distance_mm = rotation_facing(head_rad), rng.uniform(400, 900)
    px_per_mm = FACE.focal_px / FACE.distance_mm * rng.normal(1, 0.03)

    def project(points_mm: Array) -> Array:
        nearness = distance_mm / (distance_mm + points_mm[..., 2:])
        return points_mm[..., :2] * nearness * px_per_mm + np.divide(FACE.size_px, 2)

    seen_mm = vertices_mm @ rotation.T
    normals = vertex_normals(seen_mm, head.triangles)
    normals *= -np.sign(normals[seen_mm[:, 2].argmin(), 2])
    light = random_light(rng, np.radians([-10, 0]))
    lit = light.ambient * (0.8 - 0.2 * normals[:, 1])
    for lamp in light.lamps:
        lit += lamp.power * (normals @ direction_from_angles(lamp.angles_rad) + 0.15).clip(0)
    # Through the eyes' holes shows the head's inside, which faces away.
    shades = np.where(normals[:, 2] < 0.5, lit * reflectance, 0.15 * light.ambient)
    points = np.c_[project(seen_mm), seen_mm[:, 2] / 10]
    depth, picture = rasterise(points, shades[:, None], head.triangles, *FACE.size_px)
    picture *= np.exp(-1.2 * (np.minimum(depth, 4) - blurred(np.minimum(depth, 4), 4)).clip(0))
    picture /= np.percentile(picture, 98) + 1e-6
    room = cv2.resize(rng.random((3, 3), np.float32) * rng.uniform(0, 1.5), FACE.size_px)
    face = cv2.convertScaleAbs(np.where(depth < FAR_MM, picture, room), alpha=200)
    if glasses_mm is not None:
        rims_px = list(project(glasses_mm @ rotation.T).astype(np.int32))
        cv2.polylines(face, rims_px, True, int(rng.integers(90)), int(rng.integers(1, 4)))
    return cv2.GaussianBlur(face, (0, 0), 0.8)


def faces_of_person(head: Head, looks: int, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    weights = rng.standard_normal(len(head.modes_mm), np.float32)
    own_mm = head.mean_mm + np.tensordot(weights, head.modes_mm, 1)
    reflectance = random_reflectance(head, rng)
    glasses_mm = frames_of_glasses(rng) if rng.random() < 0.35 else None
    for _ in range(looks):
        expression = rng.uniform(-1.5, 0.4, len(head.expressions_mm)).clip(0).astype(np.float32)
        vertices_mm = in_own_frame(own_mm + np.tensordot(expression, head.expressions_mm, 1))
        head_rad = np.radians(rng.normal(*POSES_DEG).clip(-60, 60))
        image = render_face(head, vertices_mm, reflectance, glasses_mm, head_rad, rng)
        yield {"image": image, "head": head_rad}
