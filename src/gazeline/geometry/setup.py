"""setup.toml: what is known of the screen and the camera."""

import math
from pathlib import Path
from typing import Annotated

import cv2
import msgspec
import numpy as np
from msgspec import Meta, Struct

from gazeline.core.errors import GazelineError
from gazeline.core.files import read_record, read_text, replacing
from gazeline.core.picture import Size
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen

Pixels = Annotated[int, Meta(ge=16, le=100_000)]
Length = Annotated[float, Meta(ge=20, le=50_000)]
Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Angle = Annotated[float, Meta(ge=-2 * math.pi, le=2 * math.pi)]
Triple = tuple[Number, Number, Number]


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a settings file, in which a misspelt key is an error."""


class ScreenSetup(Section, frozen=True):
    size_px: tuple[Pixels, Pixels] | None = None
    size_mm: tuple[Length, Length] | None = None
    rotation_rad: tuple[Angle, Angle, Angle] | None = None
    translation_mm: Triple | None = None

    def __post_init__(self) -> None:
        if (self.rotation_rad is None) != (self.translation_mm is None):
            raise ValueError("rotation_rad and translation_mm go together")
        if self.size_px and self.size_mm:
            stretch = self.size_px[0] / self.size_px[1] * self.size_mm[1] / self.size_mm[0]
            if not 0.65 < stretch < 1.54:
                raise ValueError("size_px and size_mm have different shapes; give the width first")

    @classmethod
    def of(cls, screen: Screen) -> "ScreenSetup":
        x, y, z = cv2.Rodrigues(screen.rotation)[0].ravel().round(6).tolist()
        return cls(
            screen.size_px,
            screen.size_mm,
            (x, y, z),
            tuple(screen.translation_mm.round(2).tolist()),
        )


class CameraSetup(Section, frozen=True):
    size_px: tuple[Pixels, Pixels] | None = None
    matrix: tuple[Triple, Triple, Triple] | None = None
    distortion: tuple[Number, ...] | None = None

    def __post_init__(self) -> None:
        if self.distortion is not None and len(self.distortion) not in (4, 5, 8, 12, 14):
            raise ValueError("distortion takes 4, 5, 8, 12 or 14 numbers, in OpenCV's order")
        if self.matrix is None:
            if self.distortion:
                raise ValueError("distortion needs a matrix")
            return
        (fx, _, cx), (zero, fy, cy), last = self.matrix
        if min(fx, fy) < 20 or min(cx, cy) <= 0 or zero != 0 or tuple(last) != (0, 0, 1):
            raise ValueError("matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels")
        if self.size_px and (cx >= self.size_px[0] or cy >= self.size_px[1]):
            raise ValueError("the matrix's centre lies outside size_px")

    @classmethod
    def of(cls, camera: Camera) -> "CameraSetup":
        lens = None if camera.distortion is None else camera.distortion.ravel().round(6).tolist()
        fields = {"size_px": camera.size_px, "matrix": camera.matrix.round(3).tolist()}
        return msgspec.convert(fields | {"distortion": lens}, cls)


class Setup(Section, frozen=True):
    """The hardware. Whatever is left out is guessed."""

    screen: ScreenSetup = ScreenSetup()
    camera: CameraSetup = CameraSetup()

    @classmethod
    def load(cls, path: str | Path) -> "Setup":
        return read_record(Path(path), cls)

    def save(self, path: str | Path) -> None:
        """Writes the tables that this setup has; a file's other table and comments stay."""
        import tomlkit

        path = Path(path)
        if path.exists():
            Setup.load(path)  # so that a file of another kind is refused, not replaced
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        for name, values in msgspec.to_builtins(self).items():
            if not values:
                continue
            table = document.setdefault(name, tomlkit.table())
            for key in set(table) - set(values):
                del table[key]
            table.update(values)
        with replacing(path) as draft:
            draft.write_text(tomlkit.dumps(document), encoding="utf-8")

    def over(self, other: "Setup") -> "Setup":
        """This setup, with `other` filling in what it leaves out."""
        screen = msgspec.to_builtins(other.screen) | msgspec.to_builtins(self.screen)
        camera = self.camera if self.camera.matrix or self.camera.size_px else other.camera
        try:
            return Setup(ScreenSetup(**screen), camera)
        except ValueError as error:
            raise GazelineError(f"The setup does not fit this screen: {error}.") from None

    def known_screen(self) -> Screen | None:
        known = self.screen
        if known.size_px is None or known.size_mm is None:
            return None
        if known.rotation_rad is None:
            return Screen.with_camera_at(known.size_px, known.size_mm)
        rotation = cv2.Rodrigues(np.array(known.rotation_rad, float))[0]
        return Screen(known.size_px, known.size_mm, rotation, np.array(known.translation_mm, float))

    def camera_for(self, size_px: Size) -> Camera:
        """The camera that took a frame of this size."""
        known = self.camera
        if known.matrix is None:
            return Camera.typical(size_px)
        matrix = np.array(known.matrix, float)
        lens = np.array(known.distortion, float) if any(known.distortion or ()) else None
        if known.size_px:
            return Camera(known.size_px, matrix, lens).resized(size_px)
        if np.abs(matrix[:2, 2] / size_px - 0.5).max() > 0.12:
            raise GazelineError(
                "The camera matrix does not seem to be for {}x{} frames. Add the size_px at "
                "which it holds to [camera].".format(*size_px)
            )
        return Camera(size_px, matrix, lens)
