"""One person's own part of tracking: their geometry, correction and lids."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from gazeline.core.arrays import Array, EachEye
from gazeline.core.picture import Picture, Size
from gazeline.face.pose import HeadPose, head_pose
from gazeline.face.track import Face, Track
from gazeline.geometry.angles import angles_from_direction, head_angles, head_roll
from gazeline.geometry.camera import Camera
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reader, Reading
from gazeline.personal.correction import ALONE, blend
from gazeline.personal.fitted import Fitted
from gazeline.personal.profile import Profile
from gazeline.tracking.blinks import BlinkWatch
from gazeline.tracking.contact import Contact
from gazeline.tracking.eyelids import WIDE_GAP, in_frame, read_eyelids
from gazeline.tracking.observation import Observation, Sighting
from gazeline.tracking.sample import Eye, Sample

Eyes = Literal["both", "left", "right"]

WANTED = {"both": ALONE.any(axis=0), "left": ALONE[0], "right": ALONE[1]}
HALF_CONFIDENCE_RAD = np.radians(6)
MAX_TURN_RAD = np.radians(80)


def plain(values: Array) -> tuple:
    return tuple(values.tolist())


class Person:
    def __init__(
        self, reader: Reader, setup: Setup, fitted: Fitted | None = None, is_borrowed: bool = False
    ) -> None:
        """`is_borrowed` says that the profile is someone else's, and must learn nothing."""
        self.setup, self.screen = setup, setup.known_screen()
        self.fitted, self.is_borrowed = fitted, is_borrowed
        self.contact = Contact()
        self._reader, self._blinks = reader, BlinkWatch()
        self._track: Track | None = None
        self._camera: Camera | None = None

    @classmethod
    def with_profile(cls, reader: Reader, given: Setup, profile: Profile) -> "Person":
        return cls(reader, profile.geometry_for(given), Fitted(profile, reader))

    @property
    def profile(self) -> Profile | None:
        return self.fitted.profile if self.fitted else None

    def observe(self, picture: Picture, face: Face, blank: Sample, eyes: Eyes) -> Observation:
        """`blank` is the frame's sample as it would be with nobody in view."""
        if face.track not in (None, self._track):
            self._track, self._blinks, self.contact = face.track, BlinkWatch(), Contact()
        camera = self._camera_for(picture.size_px)
        pose = head_pose(face.mesh.points_px, camera)
        sighting = Sighting(picture=picture, camera=camera, face=face, pose=pose)
        reading = self._reader.read(pose, sighting.cut)
        in_view = WANTED[eyes] & in_frame(face.mesh, picture.size_px)
        in_view &= np.abs(reading.head_rad).max() < MAX_TURN_RAD
        lids = read_eyelids(reading, in_view)
        phase = self._blinks.update(blank.time_s, lids)
        usable = lids.is_open & (phase in ("steady", "falling"))
        openness = np.minimum(lids.gap / WIDE_GAP, 1).tolist()
        left, right = (
            Eye(centre_mm=plain(pose.eyes_mm[n]), openness=openness[n], gaze_rad=None)
            for n in range(2)
        )
        pitch, yaw = head_angles(pose.rotation).tolist()
        sample = replace(
            blank,
            status="eyes_hidden" if phase == "hidden" else "eyes_closed",
            origin_mm=plain(pose.view.centre_mm),
            head_rad=(pitch, yaw, head_roll(pose.rotation)),
            left=left,
            right=right,
            lids_moving=phase in ("falling", "blinking"),
        )
        if usable.any():
            sample = self._with_gaze(sample, reading, pose, usable)
        if self.fitted and usable.any() and phase == "steady":
            self.fitted.watch.see(face.signature, self.is_borrowed, sample.screen_px, self.screen)
        return Observation(sample=sample, sighting=sighting, reading=reading, usable=usable)

    def _with_gaze(
        self, sample: Sample, reading: Reading, pose: HeadPose, usable: EachEye
    ) -> Sample:
        if self.fitted:
            gaze, each = self.fitted.correction.apply(reading, pose, usable)
        else:
            gaze, each = blend(reading.gaze_rad, reading.error_rad, usable), reading.gaze_rad
        directions = pose.view.direction(np.array([*each, gaze]))
        # Each eye's own ray runs to where its gaze from between the eyes reaches the camera.
        reach = pose.view.centre_mm + directions[:2] * pose.view.distance_mm - pose.eyes_mm
        angles = angles_from_direction(np.array([*reach, directions[2]]))
        left, right = (
            replace(eye, gaze_rad=plain(angles[n])) if eye and usable[n] else eye
            for n, eye in enumerate((sample.left, sample.right))
        )
        point = self.screen.intersect(pose.view.centre_mm, directions[2]) if self.screen else None
        return replace(
            sample,
            status="ok",
            gaze_rad=plain(angles[2]),
            direction=plain(directions[2]),
            screen_px=None if point is None else plain(point),
            confidence=confidence(reading, each, usable, self.fitted is not None),
            left=left,
            right=right,
        )

    def _camera_for(self, size_px: Size) -> Camera:
        if self._camera is None or self._camera.size_px != size_px:
            if self.profile:
                self.profile.check_frames(size_px)
            self._camera = self.setup.camera_for(size_px)
        return self._camera


def confidence(reading: Reading, each_rad: EachEye, usable: EachEye, calibrated: bool) -> float:
    """1 / (1 + (e / 6°)²), for the error e that the patches and the eyes' disagreement suggest."""
    squared = 1.5 / (usable * reading.open / reading.error_rad**2).sum()
    if usable.all():
        apart_rad = math.dist(*each_rad.tolist()) - math.radians(4 if calibrated else 10)
        squared += (max(apart_rad, 0) / 3) ** 2
    return float(1 / (1 + squared / HALF_CONFIDENCE_RAD**2))
