"""The eyeball: two spheres, with a flat iris seen through the smaller one."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.geometry.angles import rotation_facing
from gazeline.learn.rendering.assets import Assets
from gazeline.learn.rendering.raster import FAR_MM

RADIUS_MM, CORNEA_RADIUS_MM = 12.0, 7.9
REFRACTIVE_INDEX = 1.376
TEXTURE_IRIS_PX, TEXTURE_PUPIL_PX = 72, 33
OPTICAL_AXIS_RAD = np.radians([3.0, -1.5])
"""From the line of sight; a left eye's pupil points a little to the temple."""


@dataclass(frozen=True, eq=False)
class Eyeball:
    texture: Array
    iris_radius_mm: float
    pivot_mm: Array
    """How far behind its centre the ball pivots, for pitch and for yaw.

    Ohlendorf, Schaeffel and Wahl (2022) put the pivots 12.5 and 15.3 mm behind the cornea.
    """

    @property
    def iris_depth_mm(self) -> float:
        """From the ball's centre to the plane of the iris."""
        return (RADIUS_MM**2 - self.iris_radius_mm**2) ** 0.5

    @property
    def cornea_depth_mm(self) -> float:
        """From the ball's centre to the centre of the cornea's sphere."""
        return self.iris_depth_mm - (CORNEA_RADIUS_MM**2 - self.iris_radius_mm**2) ** 0.5


def random_eyeball(assets: Assets, rng: np.random.Generator) -> Eyeball:
    texture = cv2.blur(assets.eyeballs[rng.integers(len(assets.eyeballs))], (5, 5)) ** 2.2
    rows, columns = np.indices(texture.shape) - len(texture) / 2
    radius_px = np.hypot(rows, columns)
    iris, sclera = texture[radius_px < 65].mean(), texture[abs(radius_px - 100) < 10].mean()
    gains = np.exp(rng.uniform(-4.8, -2.4)) / iris, np.exp(rng.uniform(-1.6, -0.55)) / sclera
    gain = np.interp(radius_px, [TEXTURE_IRIS_PX - 4, TEXTURE_IRIS_PX + 8], gains)
    return Eyeball(
        texture=(texture * gain).astype(np.float32),
        iris_radius_mm=rng.normal(5.85, 0.25),
        pivot_mm=rng.normal([-1.2, 0.3], 0.3),
    )


@dataclass(frozen=True, eq=False)
class TurnedEyeball:
    ball: Eyeball
    centre_mm: Array
    rotation: Array
    """Its third column points into the eye."""

    @classmethod
    def looking(cls, ball: Eyeball, gaze_rad: Array) -> "TurnedEyeball":
        """In the head's frame, as `gaze_rad` is."""
        rotation = rotation_facing(gaze_rad + OPTICAL_AXIS_RAD)
        shift_mm = -rotation[:2, 2] * ball.pivot_mm[::-1]
        return cls(ball, np.append(shift_mm, 0), rotation)

    def seen(self, view_from_head: Array) -> "TurnedEyeball":
        centre_mm, rotation = view_from_head @ self.centre_mm, view_from_head @ self.rotation
        return TurnedEyeball(self.ball, centre_mm, rotation)

    def radius_along(self, directions: Array) -> Array:
        """How far the surface is from the centre, with the cornea's bulge."""
        depth = self.ball.cornea_depth_mm
        along = -depth * directions @ self.rotation[:, 2]
        cornea = along + np.sqrt((along**2 + CORNEA_RADIUS_MM**2 - depth**2).clip(0))
        return np.maximum(cornea, RADIUS_MM)

    def surface(self, x_mm: Array, y_mm: Array) -> tuple[Array, Array, Array]:
        """For rays along z: the depth, the normals, and whether each meets the cornea."""
        cornea_mm = self.centre_mm - self.ball.cornea_depth_mm * self.rotation[:, 2]
        depth, normals = sphere(x_mm, y_mm, self.centre_mm, RADIUS_MM)
        cornea_depth, cornea_normals = sphere(x_mm, y_mm, cornea_mm, CORNEA_RADIUS_MM)
        is_cornea = cornea_depth < depth
        normals = np.where(is_cornea, cornea_normals, normals)
        return np.minimum(depth, cornea_depth), normals, is_cornea

    def reflectance(
        self, points_mm: Array, normals: Array, is_cornea: Array, pupil_radius_mm: float
    ) -> Array:
        """At points of the surface, which are columns, as their normals are."""
        own = self.rotation.T @ (points_mm - self.centre_mm[:, None])
        rays = self.rotation.T @ refracted(normals)
        to_iris = (-self.ball.iris_depth_mm - own[2]) / rays[2].clip(0.05)
        x, y = own[:2] + rays[:2] * to_iris * is_cornea
        radius_mm = np.hypot(x, y) + 1e-6
        texture_px = np.interp(
            radius_mm,
            [0, pupil_radius_mm, self.ball.iris_radius_mm, RADIUS_MM],
            [0, TEXTURE_PUPIL_PX, TEXTURE_IRIS_PX, 2 * TEXTURE_IRIS_PX],
        )
        places = np.stack([x, y], axis=-1) * (texture_px / radius_mm)[:, None]
        places = (places + len(self.ball.texture) / 2).astype(int)
        return self.ball.texture[places[:, 1], places[:, 0]]


def sphere(x_mm: Array, y_mm: Array, centre_mm: Array, radius_mm: float) -> tuple[Array, Array]:
    centre_x, centre_y, centre_z = centre_mm.tolist()
    x, y = (x_mm - centre_x) / radius_mm, (y_mm - centre_y) / radius_mm
    z = -np.sqrt((1 - x * x - y * y).clip(0))
    return np.where(z < 0, centre_z + radius_mm * z, FAR_MM), np.array([x, y, z])


def refracted(normals: Array) -> Array:
    """Snell's law, for rays that arrive along z."""
    ratio, cosine = 1 / REFRACTIVE_INDEX, -normals[2]
    rays = normals * (ratio * cosine - np.sqrt(1 - ratio**2 * (1 - cosine**2)))
    rays[2] += ratio
    return rays
