"""One eye of one person in one look, as the patch that a tracker would cut."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.geometry.angles import angles_from_direction, direction_from_angles, rotation_facing
from gazeline.geometry.normalise import EYE, equalise
from gazeline.learn.rendering.assets import SKIN_PX, Assets
from gazeline.learn.rendering.canvas import HEIGHT_PX, WIDTH_PX, Canvas, blurred
from gazeline.learn.rendering.eyeball import TurnedEyeball
from gazeline.learn.rendering.glasses import behind_glasses
from gazeline.learn.rendering.lids import Lids, pose_lids, raised
from gazeline.learn.rendering.light import Light, Surface, shade
from gazeline.learn.rendering.person import Lashes, Person
from gazeline.learn.rendering.raster import FAR_MM, rasterise, vertex_normals

PATCH_WIDTH_MM = EYE.size_px[0] * EYE.distance_mm / EYE.focal_px
RESTING_IRIS_MM = np.array([0, 2, -10])
LANDMARK_ERROR_MM = 0.5
DATASET_HEAD_RAD = np.radians([8.0, 0.0])
"""What the datasets' head pose reads when this mesh faces the camera."""
LOOP_LINER = np.array([0.5, 1, 0.35, 0, 0, 0])
NOSE_HOLLOW_MM = np.array([-16, -3, -13])
LINER_AROUND = np.interp(np.arange(20), [0, 3, 7, 10, 12, 19], [0.2, 1, 1, 0.6, 0.15, 0])
LOOP_SOCKET = np.array([0.6, 0.8, 1, 1, 0.8, 0.4])


@dataclass(frozen=True, eq=False)
class Pose:
    """Of a left eye. The angles are the labels, in the eye's normalised view."""

    gaze_rad: Array
    head_rad: Array
    squint_rad: float
    closure: float
    """The share of the gap that a blink has closed."""
    pupil_radius_mm: float


def skin_tints(assets: Assets, person: Person) -> Array:
    """What darkens each vertex of the smooth mesh: the lashes' roots, and the socket's skin."""
    tints = np.ones(len(person.shape_mm))
    liner = np.outer(LOOP_LINER, LINER_AROUND) * person.lashes.liner
    tints[assets.loops] = (1 - liner) * (1 - person.socket_shade * LOOP_SOCKET[:, None])
    tints[assets.loops[:2, 12:]] *= person.waterline
    tints[assets.loops[0, :3]] *= person.waterline
    beside_nose = np.exp(-np.square((person.shape_mm - NOSE_HOLLOW_MM) / 10).sum(axis=1))
    return assets.subdivision @ (tints * (1 - 1.5 * person.socket_shade * beside_nose))


def visible_surface(
    assets: Assets,
    person: Person,
    skin_mm: Array,
    lowered: float,
    eyeball: TurnedEyeball,
    pupil_radius_mm: float,
    canvas: Canvas,
) -> Surface:
    corners = np.column_stack([canvas.project(skin_mm), skin_mm[:, 2]])
    texels = (assets.uv * [1, -1] + [0, 1]) * SKIN_PX - 0.5
    normals = vertex_normals(skin_mm, assets.triangles)
    values = np.column_stack([texels, skin_tints(assets, person), normals])
    pixels = rasterise(corners, values, assets.triangles, WIDTH_PX, HEIGHT_PX)
    skin_depth_mm, u, v, tint = pixels[:4]
    lid_up, lid_down = (cv2.remap(texture, u, v, cv2.INTER_LINEAR) for texture in person.skin)
    reflectance = tint * (lid_up + lowered * (lid_down - lid_up))

    x_mm, y_mm = canvas.places_mm()
    ball_depth_mm, ball_normals, is_cornea = eyeball.surface(x_mm, y_mm)
    is_eyeball = ball_depth_mm < skin_depth_mm
    points_mm = np.array([x_mm, y_mm, np.minimum(ball_depth_mm, skin_depth_mm)])
    reflectance[is_eyeball] = eyeball.reflectance(
        points_mm[:, is_eyeball],
        ball_normals[:, is_eyeball],
        is_cornea[is_eyeball],
        pupil_radius_mm,
    )
    normals = np.where(is_eyeball, ball_normals, pixels[4:])
    return Surface(points_mm, normals, reflectance, is_eyeball, is_cornea & is_eyeball)


def lash_lines_mm(lashes: Lashes, lids: Lids) -> Array:
    """Three points for each upper lash, in the head's frame."""
    rim_mm, count = lids.upper_rim_mm, len(lashes.scatter)
    along = np.linspace(0.12, 1, count) + 0.01 * lashes.scatter[:, 0]
    steps = np.linspace(0, 1, len(rim_mm))
    roots_mm = np.column_stack([np.interp(along, steps, axis) for axis in rim_mm.T])
    forwards = np.column_stack([0.6 * (along - 0.45), np.zeros(count), -np.ones(count)])
    forwards[:, :2] += 0.13 * lashes.scatter[:, 1:]
    half_mm = lashes.length_mm / 2 * np.sin(0.4 + 2.2 * along)[:, None] * forwards
    rise_rad = np.full(count, -0.3 + 0.3 * lashes.curl - 0.7 * lids.lowered)
    bends_mm = roots_mm + raised(half_mm, rise_rad)
    tips_mm = bends_mm + raised(half_mm, rise_rad + 0.2 + 0.6 * lashes.curl)
    return np.stack([roots_mm, bends_mm, tips_mm], axis=1)


def fill_beyond_mesh(picture: Array, surface: Surface, rng: np.random.Generator) -> Array:
    """The mesh ends at the nose and the temple, where a turned head shows more skin, or hair."""
    beyond = (surface.points_mm[2] == FAR_MM).astype(np.float32)
    cover = (2.5 * blurred(beyond, 2.5)).clip(0, 1)
    return picture + cover * (rng.lognormal(0, 0.5) * float(picture.mean()) - picture)


def under_the_lids(is_eyeball: Array) -> Array:
    """On the eyeball, from 0 in the open to 1 beneath the upper lid and in the corners."""
    skin = blurred(np.logical_not(is_eyeball).astype(np.float32), 4)
    return is_eyeball * (1.4 * np.roll(skin, 3, axis=0)).clip(0, 0.85)


def photograph(light: Array, rng: np.random.Generator) -> Image:
    """Through a webcam's soft lens, exposure, noise and sharpening."""
    exposed = light * (rng.uniform(0.08, 0.4) / float(light.mean()))
    levels = blurred(exposed, rng.uniform(0.4, 1.3)).clip(0, 1) ** (1 / 2.2)
    patch = cv2.resize(levels, EYE.size_px, interpolation=cv2.INTER_AREA)
    noise = blurred(rng.standard_normal(patch.shape, np.float32), rng.uniform(0.4, 1.2))
    patch += rng.exponential(0.012) * noise
    patch += rng.uniform(0, 0.8) * (patch - blurred(patch, 1.5))
    return equalise((255 * patch.clip(0, 1)).astype(np.uint8))


def render_eye(
    assets: Assets, person: Person, pose: Pose, light: Light, rng: np.random.Generator
) -> tuple[Image, float]:
    """The equalised patch, and the gap between the lids as a share of the eye's width."""
    view_from_head = rotation_facing(pose.head_rad - DATASET_HEAD_RAD)
    in_head_rad = angles_from_direction(direction_from_angles(pose.gaze_rad) @ view_from_head)
    if person.glasses:  # a lens that shrinks the world also shrinks the turns that it takes
        in_head_rad *= person.glasses.magnification
    eyeball = TurnedEyeball.looking(person.eyeball, in_head_rad)
    lids = pose_lids(assets, person, eyeball, in_head_rad[0], pose.squint_rad, pose.closure)

    iris_travel_mm = -person.eyeball.iris_depth_mm * eyeball.rotation[:, 2] - RESTING_IRIS_MM
    middle_mm = lids.between_corners_mm + person.landmark_drift * iris_travel_mm
    middle_mm += rng.normal(0, LANDMARK_ERROR_MM, 3)
    canvas = Canvas(view_from_head @ middle_mm, PATCH_WIDTH_MM / WIDTH_PX / person.zoom)
    skin_mm = lids.skin_mm @ view_from_head.T
    surface = visible_surface(
        assets,
        person,
        skin_mm,
        lids.lowered,
        eyeball.seen(view_from_head),
        pose.pupil_radius_mm,
        canvas,
    )
    picture = shade(surface, light, person.shine, skin_mm, assets.triangles)
    picture = fill_beyond_mesh(picture, surface, rng)
    picture *= 1 - person.eyeball_shade * under_the_lids(surface.is_eyeball)
    lashes = canvas.strokes(lash_lines_mm(person.lashes, lids) @ view_from_head.T, 0.1)
    picture *= 1 - person.lashes.darkness * lashes
    if person.glasses:
        picture = behind_glasses(picture, person.glasses, canvas, view_from_head, rng)
    return photograph(picture, rng), lids.gap
