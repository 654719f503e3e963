"""Named planes, boxes and spheres in a room, and which of them a gaze falls on."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
import msgspec
import numpy as np
from msgspec import Meta

from gazeline.core.arrays import Array, unit
from gazeline.core.errors import GazelineError
from gazeline.core.files import MAX_SETTINGS_BYTES, read_record, require_file
from gazeline.geometry.angles import angle_between
from gazeline.geometry.setup import Angle, Section, Triple

log = logging.getLogger(__name__)
Extent = Annotated[float, Meta(gt=0, le=1e6)]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Turn = tuple[Angle, Angle, Angle]
MAX_OBJECTS = 500
REREAD_EVERY_S = 0.1
REACH = 2.0
"""An object counts as looked at within this many times the tracker's mean error."""


def rotation_of(vector_rad: Turn) -> Array:
    return cv2.Rodrigues(np.array(vector_rad, float))[0]


class Placement(Section, frozen=True):
    """room_from_camera."""

    rotation_rad: Turn = (0, 0, 0)
    translation_mm: Triple = (0, 0, 0)


class Sphere(Section, frozen=True):
    name: Name
    centre_mm: Triple
    radius_mm: Extent

    def nearest(self, origin: Array, direction: Array) -> Array:
        """Where the ray enters, or else the point of the surface that it passes nearest."""
        along = max((self.centre_mm - origin) @ direction, 0)
        aside = origin + along * direction - self.centre_mm
        if (depth := self.radius_mm**2 - aside @ aside) >= 0:
            return origin + (along - np.sqrt(depth)) * direction
        return self.centre_mm + self.radius_mm * unit(aside)


class Box(Section, frozen=True):
    name: Name
    centre_mm: Triple
    size_mm: tuple[Extent, Extent, Extent]
    rotation_rad: Turn = (0, 0, 0)

    def nearest(self, origin: Array, direction: Array) -> Array:
        rotation = rotation_of(self.rotation_rad)
        half = np.divide(self.size_mm, 2)
        start, step = (origin - self.centre_mm) @ rotation, direction @ rotation
        walls = (np.array([-half, half]) - start) / np.where(step == 0, 1e-12, step)
        enter = walls.min(axis=0).max()
        leave = walls.max(axis=0).min()
        if max(enter, 0) <= leave:
            return origin + max(enter, 1e-6) * direction
        passing = (np.linspace(-1, 1, 201) * np.linalg.norm(half) - start @ step).clip(0)
        on_box = (start + passing[:, None] * step).clip(-half, half)
        return rotation @ on_box[angle_between(on_box - start, step).argmin()] + self.centre_mm


class Plane(Section, frozen=True):
    """A rectangle across its own x and y."""

    name: Name
    centre_mm: Triple
    size_mm: tuple[Extent, Extent]
    rotation_rad: Turn = (0, 0, 0)

    def nearest(self, origin: Array, direction: Array) -> Array:
        sheet = Box(self.name, self.centre_mm, (*self.size_mm, 1e-3), self.rotation_rad)
        return sheet.nearest(origin, direction)


@dataclass(frozen=True)
class Hit:
    name: str
    point_mm: tuple[float, float, float]
    """In the room's frame."""
    miss_deg: float
    """How far beside the object the ray passes; 0 if it strikes."""


class Scene(Section, frozen=True):
    camera: Placement = Placement()
    plane: tuple[Plane, ...] = ()
    box: tuple[Box, ...] = ()
    sphere: tuple[Sphere, ...] = ()

    @property
    def things(self) -> list[Plane | Box | Sphere]:
        return [*self.plane, *self.box, *self.sphere]

    @classmethod
    def load(cls, path: str | Path) -> "Scene":
        scene = read_record(Path(path), cls)
        names = [thing.name for thing in scene.things]
        if not 0 < len(names) <= MAX_OBJECTS:
            raise GazelineError(f"{path} must list 1 to {MAX_OBJECTS} planes, boxes or spheres.")
        if twice := [name for name in names if names.count(name) > 1]:
            raise GazelineError(f"{path} has two objects named {twice[0]}.")
        return scene

    def moved(self, name: str, centre_mm: Triple, rotation_rad: Turn | None = None) -> "Scene":
        """The same scene, with one object elsewhere in the room, and perhaps turned."""
        fields = msgspec.to_builtins(self)
        listed = [thing for kind in ("plane", "box", "sphere") for thing in fields.get(kind, ())]
        thing = next((thing for thing in listed if thing["name"] == name), None)
        if thing is None:
            raise GazelineError(f"The scene has no object named {name}.")
        try:
            thing["centre_mm"] = np.ravel(centre_mm).astype(float).tolist()
            if rotation_rad is not None and "radius_mm" not in thing:
                thing["rotation_rad"] = np.ravel(rotation_rad).astype(float).tolist()
            return msgspec.convert(fields, Scene)
        except (msgspec.ValidationError, TypeError, ValueError) as error:
            raise GazelineError(f"{name} cannot be put there: {error}") from None

    def looked_at(self, origin_mm: Triple, direction: Triple, error_deg: float) -> Hit | None:
        """Takes a ray in the camera frame.

        The object that the ray strikes first wins, or else the one it passes nearest. A plane
        is a backdrop: a solid within the tracker's error wins over it, unless the plane hides it.
        """
        rotation = rotation_of(self.camera.rotation_rad)
        origin = rotation @ origin_mm + self.camera.translation_mm
        step = unit(rotation @ direction)
        ranked = []
        for thing in self.things:
            point = thing.nearest(origin, step)
            miss_deg = round(float(np.degrees(angle_between(point - origin, step))), 3)
            if miss_deg <= REACH * error_deg:
                rank = max(miss_deg, error_deg) if isinstance(thing, Plane) else miss_deg
                ranked.append((rank, miss_deg, np.linalg.norm(point - origin), thing, point))
        for _, miss_deg, _, thing, point in sorted(ranked, key=lambda entry: entry[:3]):
            if not self._hidden(origin, point, thing):
                return Hit(thing.name, tuple(point.tolist()), miss_deg)
        return None

    def _hidden(self, origin: Array, point: Array, thing: Plane | Box | Sphere) -> bool:
        step = unit(point - origin)
        distance_mm = np.linalg.norm(point - origin)
        for other in self.things:
            if other is not thing:
                before = other.nearest(origin, step) - origin
                if angle_between(before, step) < 1e-6 and np.linalg.norm(before) < distance_mm - 1:
                    return True
        return False


class SceneFile:
    """A scene that another program may write again while it is in use."""

    def __init__(self, path: Path) -> None:
        self._path, self._checked_s = path, time.monotonic()
        self.scene = Scene.load(path)
        self._content, self._failures = b"", 0

    def changed(self) -> Scene | None:
        """The new scene, if there is one. A faulty file leaves the last good one in use."""
        if time.monotonic() - self._checked_s < REREAD_EVERY_S:
            return None
        self._checked_s = time.monotonic()
        try:
            require_file(self._path, MAX_SETTINGS_BYTES)
            content = self._path.read_bytes()
            if content == self._content:
                return None
            self.scene, self._content, self._failures = Scene.load(self._path), content, 0
        except (GazelineError, OSError) as error:
            self._failures += 1
            if self._failures == 2:  # once may be a file caught half written
                log.warning("%s The scene stays as it was.", error)
            return None
        return self.scene
