"""All that one frame showed: the samples, and what calibration needs beside them."""

from dataclasses import dataclass

import numpy as np

from gazeline.core.arrays import EachEye, Image
from gazeline.core.picture import Picture
from gazeline.face.pose import HeadPose
from gazeline.face.signature import signature
from gazeline.face.track import Face
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalise import PatchShape
from gazeline.model.reader import FACE, Reading
from gazeline.personal.looks import REGION, Glimpse
from gazeline.tracking.sample import Sample


@dataclass(frozen=True, eq=False, kw_only=True)
class Sighting:
    """A face, placed in the room."""

    picture: Picture
    camera: Camera
    face: Face
    pose: HeadPose

    def cut(self, part: int, shape: PatchShape, colour: bool) -> Image:
        view = self.pose.face_view if part == FACE else self.pose.eye_views[part]
        return view.cut(self.picture, self.camera, shape, colour)


@dataclass(frozen=True, eq=False, kw_only=True)
class Observation:
    """One face in one frame."""

    sample: Sample
    sighting: Sighting
    reading: Reading
    usable: EachEye
    """Which eyes gave the gaze."""

    def glimpse(self) -> Glimpse | None:
        """What a profile would keep of it; None unless an eye was open and steady."""
        if self.sample.status != "ok" or self.sample.lids_moving:
            return None
        seen = self.sighting
        return Glimpse(
            regions=np.array([seen.cut(eye, REGION, True) for eye in range(2)]),
            pose=seen.pose,
            usable=self.usable,
            signature=signature(seen.picture, seen.face.mesh),
            frame_px=seen.picture.size_px,
            reading=self.reading,
            person=seen.face.person,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Tick:
    """One frame. Its samples and observations are in the order of their people's numbers."""

    samples: tuple[Sample, ...]
    """One for each face, or a single one that says why there is none."""
    observations: tuple[Observation, ...] = ()
    picture: Picture | None = None
    """As the source gave it."""
    is_frozen: bool = False
    """Live, it has the very same pixels as the frame before."""

    @classmethod
    def blank(cls, time_s: float, frame: int = 0) -> "Tick":
        """For time to pass where there is no camera."""
        return cls(samples=(Sample(frame=frame, time_s=time_s, status="no_face"),))

    @property
    def sample(self) -> Sample:
        """The user's, if they are in view."""
        return self.samples[0]

    @property
    def time_s(self) -> float:
        return self.sample.time_s or 0.0

    @property
    def observation(self) -> Observation | None:
        """Of the same face as `sample`."""
        return self.observations[0] if self.observations else None

    def glimpse(self) -> Glimpse | None:
        return self.observation.glimpse() if self.observation and not self.is_frozen else None
