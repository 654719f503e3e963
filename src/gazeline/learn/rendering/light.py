"""Lamps, their shadows and highlights, and the light that comes from all around."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array, unit
from gazeline.geometry.angles import MIRROR, rotation_facing
from gazeline.learn.rendering.canvas import blurred
from gazeline.learn.rendering.raster import rasterise

SHADOW_MAP_PX, SHADOW_PIXEL_MM = 64, 1.2


@dataclass(frozen=True, eq=False)
class Lamp:
    angles_rad: Array
    """Where it stands, as the gaze that would look at it."""
    power: float
    size_rad: float

    def mirrored(self) -> "Lamp":
        return Lamp(self.angles_rad * MIRROR, self.power, self.size_rad)


@dataclass(frozen=True, eq=False)
class Light:
    ambient: float
    lamps: list[Lamp]

    def mirrored(self) -> "Light":
        return Light(self.ambient, [lamp.mirrored() for lamp in self.lamps])


def random_light(rng: np.random.Generator, screen_rad: Array) -> Light:
    """A ceiling lamp, a window and the screen; one room in six is dark but for the screen."""
    room = 0.06 if rng.random() < 1 / 6 else 1
    ceiling_rad = np.radians(rng.normal([50, 0], [14, 45]).clip(-80, 80))
    window_rad = np.radians([rng.normal(10, 15), rng.uniform(-100, 100)])
    lamps = [
        Lamp(ceiling_rad, room * rng.exponential(0.9), rng.uniform(0.05, 0.3)),
        Lamp(window_rad, room * rng.exponential(0.7), rng.uniform(0.1, 0.4)),
        Lamp(screen_rad, rng.uniform(0.03, 0.3), rng.uniform(0.12, 0.3)),
    ]
    return Light(room * rng.uniform(0.15, 0.8), lamps)


@dataclass(frozen=True, eq=False)
class Surface:
    """What each pixel shows. Vectors run along the first axis, in the view's frame."""

    points_mm: Array
    normals: Array
    reflectance: Array
    is_eyeball: Array
    is_cornea: Array


def unshadowed(
    lamp: Lamp, lamp_from_view: Array, surface: Surface, skin_mm: Array, triangles: Array
) -> Array:
    """The share of the lamp that each pixel sees, from the skin's depth as the lamp sees it."""
    to_map = (lamp_from_view / [[SHADOW_PIXEL_MM], [SHADOW_PIXEL_MM], [1]]).astype(np.float32)
    middle = np.array([SHADOW_MAP_PX / 2, SHADOW_MAP_PX / 2, 0], np.float32)
    no_values = np.zeros((len(skin_mm), 0))
    nearest_mm = rasterise(
        skin_mm @ to_map.T + middle, no_values, triangles, SHADOW_MAP_PX, SHADOW_MAP_PX
    )[0]
    x, y, depth_mm = np.tensordot(to_map, surface.points_mm, 1) + middle[:, None, None]
    blocker_mm = cv2.remap(nearest_mm, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    lit = (1.5 - (depth_mm - blocker_mm) / 1.5).clip(0, 1)
    return blurred(lit, 0.5 + 9 * lamp.size_rad)


def openness_to_sky(depth_mm: Array) -> Array:
    """Creases and hollows get less of the light from all around."""
    depth_mm = np.minimum(depth_mm, 2)
    crease, hollow = ((depth_mm - blurred(depth_mm, sigma_px)).clip(0) for sigma_px in (2.5, 9))
    return np.exp(-0.5 * crease - 0.22 * hollow)


def shade(surface: Surface, light: Light, shine: float, skin_mm: Array, triangles: Array) -> Array:
    """The light that reaches the camera."""
    sky = openness_to_sky(surface.points_mm[2])
    diffuse = light.ambient * sky * (0.8 - 0.2 * surface.normals[1])
    highlights = np.zeros_like(diffuse)
    wet = np.where(surface.is_cornea, np.float32(1), np.float32(0.25))
    for lamp in light.lamps:
        lamp_from_view = rotation_facing(lamp.angles_rad).T
        to_lamp = -lamp_from_view[2]
        lit = lamp.power * unshadowed(lamp, lamp_from_view, surface, skin_mm, triangles)
        both = np.array([to_lamp, unit(to_lamp - [0, 0, 1])], np.float32)
        facing, mirroring = np.tensordot(both, surface.normals, 1)
        # Light spreads under the skin, so it reaches a little way around a curve.
        diffuse += lit * ((facing + 0.15) / 1.15).clip(0) * (0.5 + 0.5 * sky)
        glint = np.exp(((mirroring - 1) * 4 / lamp.size_rad**2).clip(-30)) * wet
        sheen = np.exp((mirroring - 1) * 18) * shine
        highlights += lit * np.where(surface.is_eyeball, glint * 0.008 / lamp.size_rad**2, sheen)
    mirrored_room = 0.006 * light.ambient * surface.is_cornea
    return (surface.reflectance * diffuse + highlights + mirrored_room).astype(np.float32)
