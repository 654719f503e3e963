"""The frames and labels of MPIIFaceGaze, and what the benchmarks share."""

import math
import os
from functools import cache
from pathlib import Path
from statistics import mode

import cv2
import numpy as np
import PIL.Image
from scipy.io import loadmat

from gazeline import Profile, Setup, Tracker
from gazeline.core.arrays import Array, Image
from gazeline.geometry.angles import angle_between
from gazeline.geometry.screen import GRID, Screen
from gazeline.geometry.setup import ScreenSetup
from gazeline.personal.fitting import fit_profile
from gazeline.personal.looks import Look

DATA = Path(os.environ.get("GAZELINE_DATA", Path(__file__).parents[2] / "shared/data"))
TWIN = Path(__file__).with_name("twin.zip")
"""The compact model, trained without the two people that it is measured on."""
UNSEEN = ("p00", "p01")


def size_of(path: Path) -> tuple[int, int] | None:
    if not path.exists():
        return None
    with PIL.Image.open(path) as image:
        return image.size


class Person:
    def __init__(self, folder: Path) -> None:
        self.name, self.folder = folder.resolve().name, folder
        size, pose = (
            loadmat(self.folder / f"Calibration/{part}.mat", squeeze_me=True)
            for part in ("screenSize", "monitorPose")
        )
        size_px = int(size["width_pixel"]), int(size["height_pixel"])
        size_mm = float(size["width_mm"]), float(size["height_mm"])
        self.setup = Setup(ScreenSetup(size_px, size_mm))
        """All that a user would know: the screen's size."""
        self.screen = Screen(size_px, size_mm, cv2.Rodrigues(pose["rvects"])[0], pose["tvecs"])
        rows = np.loadtxt(self.folder / f"{self.name}.txt", str)
        targets = rows[:, 1:3].astype(float)
        usable = ((targets >= 0) & (targets <= size_px)).all(axis=1)
        sizes = [size_of(folder / file) for file in rows[:, 0]]
        usual = mode(size for size in sizes if size)
        usable &= [size == usual for size in sizes]  # a few are from another camera mode
        self.files, self.targets_px = rows[usable, 0], targets[usable]
        self.landmarks_px = rows[usable, 3:15].astype(float).reshape(-1, 6, 2)
        self.faces_mm = rows[usable, 21:24].astype(float)
        self.days = np.array([file.split("/")[0] for file in self.files])

    def image(self, frame: int) -> Image:
        return cv2.imread(str(self.folder / self.files[frame]))

    def long_days(self, least: int = 50) -> list[Array]:
        days = (np.flatnonzero(self.days == day) for day in np.unique(self.days))
        return [frames for frames in days if len(frames) >= least]

    def nearest(self, point_px: Array | tuple[float, float], among: Array) -> int:
        return int(among[np.linalg.norm(self.targets_px[among] - point_px, axis=1).argmin()])

    def on_grid(self, among: Array) -> list[int]:
        chosen: list[int] = []
        for fraction in GRID:
            point = np.multiply(fraction, self.screen.size_px)
            chosen.append(self.nearest(point, np.setdiff1d(among, chosen)))
        return chosen

    def _rays_mm(self, frame: int, point_px: tuple[float, float] | None) -> Array:
        """From the face to the point and the target. No point counts as the screen's middle."""
        size = np.array(self.screen.size_px)
        point = size / 2 if point_px is None else np.clip(point_px, 0, size)
        both_px = np.array([point, self.targets_px[frame]])
        return self.screen.in_camera(both_px) - self.faces_mm[frame]

    def error_deg(self, frame: int, point_px: tuple[float, float] | None) -> float:
        return float(np.degrees(angle_between(*self._rays_mm(frame, point_px))))

    def error_mm(self, frame: int, point_px: tuple[float, float] | None) -> float:
        return math.dist(*self._rays_mm(frame, point_px))

    def look_in(self, tracker: Tracker, frame: int, image: Image | None = None) -> Look | None:
        """The frame, or another picture of it, read as a still."""
        seen = tracker.observe(self.image(frame) if image is None else image).glimpse()
        return tracker.look_at(self.targets_px[frame], seen) if seen else None

    def calibrate(
        self, tracker: Tracker, images: dict[int, Image], method: str | None = None
    ) -> Profile:
        """On these frames' pictures; the tracker goes on with the profile."""
        named = {}
        with tracker.calibrating(meet_anew=True):
            for frame, image in images.items():
                if look := self.look_in(tracker, frame, image):
                    named[look] = self.files[frame]
        profile = fit_profile(named, tracker.setup_for_calibration, tracker.reader, method)
        tracker.use(profile)
        return profile


@cache
def person(name: str) -> Person:
    return Person(DATA / "MPIIFaceGaze" / name)
