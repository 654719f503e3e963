"""One frame in, one sample out, with no thread and no I/O."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from gazeline.arrays import Array, Image
from gazeline.errors import GazelineError
from gazeline.face.follow import USER, Face, Follower
from gazeline.face.pose import HeadPose, head_pose
from gazeline.face.signature import Gallery, signature
from gazeline.geometry.angles import angles_from_direction, head_angles, head_roll
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalise import PatchShape
from gazeline.geometry.setup import Setup
from gazeline.lids.blinks import BlinkWatch
from gazeline.lids.eyelids import WIDE_GAP, in_frame, read_eyelids
from gazeline.model.reader import FACE, Reader, Reading
from gazeline.model.runtime import Model
from gazeline.personal.correction import ALONE, Correction, blend
from gazeline.personal.fit_watch import FitWatch
from gazeline.personal.looks import REGION, Glimpse, Kind, Look
from gazeline.personal.profile import Profile
from gazeline.picture import Picture, Size
from gazeline.sample import Eye, Pair, Sample

Eyes = Literal["both", "left", "right"]

WANTED = {"both": ALONE.any(axis=0), "left": ALONE[0], "right": ALONE[1]}
HALF_CONFIDENCE_RAD = np.radians(6)
MAX_TURN_RAD = np.radians(80)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face, placed in the room."""

    picture: Picture
    camera: Camera
    face: Face
    pose: HeadPose

    def cut(self, part: int, shape: PatchShape, colour: bool) -> Image:
        view = self.pose.face_view if part == FACE else self.pose.eye_views[part]
        return view.cut(self.picture, self.camera, shape, colour)


def plain(values: Array) -> tuple:
    return tuple(values.tolist())


class Tracker:
    def __init__(
        self,
        setup: Setup | str | Path | None = None,
        profile: Profile | str | Path | None = None,
        model: Model | str | Path | None = None,
        mirrored: bool | None = None,
        eyes: Eyes = "both",
    ) -> None:
        """`mirrored` says if the source shows a mirror image; by default, as in the profile."""
        self.setup = Setup.load(setup) if isinstance(setup, str | Path) else setup or Setup()
        self.model = model if isinstance(model, Model) else Model(model)
        self.eyes = eyes
        self.gathering = False
        """Set while looks are gathered, so that a model that needs references runs without."""
        self.reader = Reader(self.model)
        self._blinks, self._watched = BlinkWatch(), USER
        self._cameras: dict[Size, Camera] = {}
        self._count, self._lids_steady = 0, False
        self.latest: tuple[Sighting, Reading, Array] | None = None
        """The last frame's face, the network's reading of it, and which eyes were usable."""
        self.use(Profile.load(profile) if isinstance(profile, str | Path) else profile)
        self.mirrored = (
            bool(self.profile and self.profile.mirrored) if mirrored is None else mirrored
        )

    def use(self, profile: Profile | None) -> None:
        """Go on with another profile, or with none."""
        if profile:
            self.setup = profile.geometry_for(self.setup)
            profile = profile.read_by(self.reader)
        self.profile, self.screen = profile, self.setup.known_screen()
        self.correction = profile and Correction(profile.looks, profile.method, self.reader)
        self.watch = profile and FitWatch(profile)
        self._follower = Follower(Gallery(profile.signatures() if profile else None))
        self._cameras.clear()

    def process(
        self, image: Image | Picture | None, time_s: float | None = None, file: str | None = None
    ) -> Sample:
        """`image` is BGR or grey. With `time_s` the face is followed; without, it is a still."""
        if image is None:
            self.latest, self._count = None, self._count + 1
            return Sample(self._count - 1, time_s, file, "unreadable")
        picture = image if isinstance(image, Picture) else Picture.of(image)
        return self.estimate(self.locate(picture, time_s), time_s, file)

    def locate(self, picture: Picture, time_s: float | None) -> Sighting | None:
        """The first half of `process`, which may run a few frames ahead of `estimate`."""
        if self.mirrored:
            picture = picture.mirrored()
        camera = self._camera_for(picture.size_px)
        follower = self._follower
        face = follower.in_still(picture) if time_s is None else follower.in_video(picture, time_s)
        if face is None:
            return None
        return Sighting(picture, camera, face, head_pose(face.mesh.points_px, camera))

    def estimate(
        self, seen: Sighting | None, time_s: float | None, file: str | None = None
    ) -> Sample:
        self.latest, self._count = None, self._count + 1
        if seen is None:
            return Sample(self._count - 1, time_s, file, "no_face")
        pose = seen.pose
        reading = self.reader.read(seen.pose, seen.cut)
        in_view = WANTED[self.eyes] & in_frame(seen.face.mesh, seen.picture.size_px)
        in_view &= np.abs(reading.head_rad).max() < MAX_TURN_RAD
        lids = read_eyelids(reading, in_view)
        if seen.face.person != self._watched:
            self._blinks, self._watched = BlinkWatch(), seen.face.person
        phase = self._blinks.update(time_s, lids)
        usable = lids.is_open & (phase in ("steady", "falling"))
        self.latest, self._lids_steady = (seen, reading, usable), phase == "steady"
        pitch, yaw = head_angles(pose.rotation).tolist()
        known = Sample(
            self._count - 1,
            time_s,
            file,
            "eyes_hidden" if phase == "hidden" else "eyes_closed",
            origin_mm=plain(pose.view.centre_mm),
            head_rad=(pitch, yaw, head_roll(pose.rotation)),
            person=seen.face.person,
            lids_moving=phase in ("falling", "blinking"),
        )
        gazes: list[Pair | None] = [None, None]
        if usable.any():
            gaze, each = self._gaze(reading, pose, usable)
            directions = pose.view.direction(np.array([*each, gaze]))
            reach = pose.view.centre_mm + directions[:2] * pose.view.distance_mm - pose.eyes_mm
            angles = angles_from_direction(np.array([*reach, directions[2]]))
            gazes = [plain(angles[eye]) if usable[eye] else None for eye in range(2)]
            point = (
                self.screen.intersect(pose.view.centre_mm, directions[2]) if self.screen else None
            )
            known = replace(
                known,
                status="ok",
                gaze_rad=plain(angles[2]),
                direction=plain(directions[2]),
                screen_px=None if point is None else plain(point),
                confidence=confidence(reading, each, usable, bool(self.profile)),
            )
            if self.watch and self._lids_steady:
                self.watch.see(seen.face, point, self.screen)
        openness = np.minimum(lids.gap / WIDE_GAP, 1).tolist()
        left, right = (Eye(plain(pose.eyes_mm[n]), openness[n], gazes[n]) for n in range(2))
        return replace(known, left=left, right=right)

    def glimpse(self) -> Glimpse | None:
        """What a profile would keep of the last frame; None unless an eye was open and steady."""
        if self.latest is None or not self._lids_steady:
            return None
        seen, reading, usable = self.latest
        regions = np.array([seen.cut(eye, REGION, True) for eye in range(2)])
        likeness = signature(seen.picture, seen.face.mesh)
        return Glimpse(regions, seen.pose, usable, likeness, seen.picture.size_px, reading)

    def look_at(self, target_px: Pair, *glimpses: Glimpse, kind: Kind = "calibration") -> Look:
        if self.screen is None:
            raise GazelineError("Targets in pixels need a screen: give its size_px and size_mm.")
        return Look(glimpses, self.screen.in_camera(np.array(target_px, float)), kind)

    def learn(self, target_px: Pair, *glimpses: Glimpse, recentre: bool = False) -> bool:
        """Adds a confirmed click, or a recentring, to `profile`; by default from the last frame.

        False, and nothing changes, if the eyes were not seen or plainly looked elsewhere.
        """
        if not (self.profile and self.correction and self.watch):
            raise GazelineError("There is no profile to add to. Calibrate first.")
        glimpses = glimpses or tuple(filter(None, [self.glimpse()]))
        if not glimpses:
            return False
        look = self.look_at(target_px, *glimpses, kind="recentre" if recentre else "click")
        if admitted := self.watch.admits(look, self.correction.miss_rad(look)):
            self._add(look)
        return admitted

    def recentre_on(self, first: Look, second: Look) -> None:
        """Takes two looks that agree on a shift, and with them this face as the user's."""
        self._add(replace(first, kind="recentre"), replace(second, kind="click"))
        self._follower.accept_as_user()

    def _add(self, *looks: Look) -> None:
        assert self.profile
        for look in looks:
            self.profile = self.profile.with_look(look)
        self.correction = Correction(self.profile.looks, self.profile.method, self.reader)
        if looks[0].kind == "recentre":
            self.watch = FitWatch(self.profile)

    @property
    def trouble(self) -> str | None:
        """Why the profile seems to have stopped fitting, if it has."""
        return self.watch.trouble if self.watch else None

    def _camera_for(self, size_px: Size) -> Camera:
        if size_px not in self._cameras:
            if self.profile:
                self.profile.check_frames(size_px)
            self._cameras = {size_px: self.setup.camera_for(size_px)}
        return self._cameras[size_px]

    def _gaze(self, reading: Reading, pose: HeadPose, usable: Array) -> tuple[Array, Array]:
        if self.correction:
            return self.correction.apply(reading, pose, usable)
        if not (self.model.absolute or self.gathering):
            raise GazelineError(
                f"{self.model.name} compares each frame with reference looks, so it needs a "
                "profile. Make one with `gazeline calibrate`, and give it with --profile."
            )
        return blend(reading.gaze_rad, reading.error_rad, usable), reading.gaze_rad


def confidence(reading: Reading, each_rad: Array, usable: Array, calibrated: bool) -> float:
    """1 / (1 + (e / 6°)²), for the error e that the patches and the eyes' disagreement suggest."""
    squared = 1.5 / (usable * reading.open / reading.error_rad**2).sum()
    if usable.all():
        apart_rad = math.dist(*each_rad.tolist()) - math.radians(4 if calibrated else 10)
        squared += (max(apart_rad, 0) / 3) ** 2
    return float(1 / (1 + squared / HALF_CONFIDENCE_RAD**2))
