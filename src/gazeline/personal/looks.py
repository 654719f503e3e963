"""A look: a known target, and a few frames of the eyes on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import cv2
import numpy as np

from gazeline.core.arrays import Angles, Array, EachEye, Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size, warp
from gazeline.core.points import Point
from gazeline.face.pose import HeadPose
from gazeline.face.track import USER
from gazeline.geometry.normalise import EYE, PatchShape, face_from_patch
from gazeline.geometry.screen import Screen
from gazeline.model.inputs import NO_FACE_GREY
from gazeline.model.reader import FACE, Reader, Reading

T = TypeVar("T")
Kind = Literal["calibration", "click", "recentre"]
MAX_GLIMPSES = 5

REGION = PatchShape((84, 60), EYE.focal_px, EYE.distance_mm)
"""An eye patch with a margin, 52 by 37 mm: all that is kept of a face."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Glimpse:
    """One frame of a look."""

    regions: Image
    """The left eye's and the right one's, in colour, not equalised."""
    pose: HeadPose
    usable: EachEye
    signature: Array
    frame_px: Size
    reading: Reading
    person: int = USER
    """Whose face it was. A profile holds one person, so this is not saved."""

    def cut(self, part: int, shape: PatchShape, colour: bool) -> Image:
        if part == FACE:
            return np.full(shape.size_px[::-1], NO_FACE_GREY, np.uint8)
        matrix = np.linalg.inv(face_from_patch(REGION)) @ face_from_patch(shape)
        patch = warp(self.regions[part], matrix, shape.size_px)
        return patch if colour else cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY)

    def read_by(self, reader: Reader, was_its_reader: bool) -> "Glimpse":
        """The reading is a cache. What the file lacked of it is NaN, and is made again."""
        known = {name for name, values in vars(self.reading).items() if np.isfinite(values).all()}
        was_its_reader &= np.shape(self.reading.features) == (2, reader.model.feature_count)
        if was_its_reader and len(known) == len(vars(self.reading)):
            return self
        # A model that sees the whole face could not make its features again from the eyes.
        features = self.reading.features if was_its_reader and "features" in known else None
        manifest = reader.model.manifest
        if features is None and manifest.inputs.face and not manifest.may_lack_face:
            raise GazelineError(
                "This model looks at the whole face, which profiles do not keep. Calibrate with "
                "the same --model that you track with."
            )
        return replace(self, reading=reader.read(self.pose, self.cut, features))


@dataclass(frozen=True, eq=False)
class Look:
    glimpses: tuple[Glimpse, ...]
    target_mm: Array
    """In the camera frame."""
    kind: Kind = "calibration"

    @cached_property
    def truth_rad(self) -> Array:
        """The true gaze, from between the eyes."""
        return np.mean([seen.pose.view.gaze_at(self.target_mm) for seen in self.glimpses], axis=0)

    @cached_property
    def usable(self) -> Array:
        return np.all([seen.usable for seen in self.glimpses], axis=0)

    @cached_property
    def reading(self) -> Reading:
        """Neighbouring frames share their errors, so their mean counts as one observation."""
        each = [vars(seen.reading) for seen in self.glimpses]
        return Reading(**{name: np.mean([one[name] for one in each], axis=0) for name in each[0]})

    @property
    def person(self) -> int:
        """The user only if every frame shows the user."""
        return max(seen.person for seen in self.glimpses)

    @property
    def pose(self) -> HeadPose:
        return self.glimpses[len(self.glimpses) // 2].pose

    def landing_px(self, miss_rad: Angles, screen: Screen) -> Point | None:
        """Where a gaze that missed the target by so much met the screen."""
        view = self.pose.view
        point = screen.intersect(view.centre_mm, view.direction(self.truth_rad - miss_rad))
        return None if point is None else (float(point[0]), float(point[1]))

    def read_by(self, reader: Reader, was_its_reader: bool) -> "Look":
        again = (seen.read_by(reader, was_its_reader) for seen in self.glimpses)
        return replace(self, glimpses=tuple(again))


def spread(items: Sequence[T], most: int) -> list[T]:
    """Up to so many of the items, evenly spaced."""
    return [
        items[int((n + 0.5) * len(items) / min(most, len(items)))]
        for n in range(min(most, len(items)))
    ]


def steadiest(glimpses: Sequence[Glimpse], reach: float = 1.5) -> tuple[Glimpse, ...]:
    """A few frames of a fixation, without those on the way to it or beside a blink.

    They lie within `reach` times the median distance from its middle.
    """
    most_eyes = max(
        (tuple(seen.usable) for seen in glimpses), key=[tuple(s.usable) for s in glimpses].count
    )
    alike = [seen for seen in glimpses if tuple(seen.usable) == most_eyes]
    gazes = np.array([seen.reading.gaze_rad[seen.usable].mean(axis=0) for seen in alike])
    apart = np.linalg.norm(gazes - np.median(gazes, axis=0), axis=1)
    near = apart <= reach * np.median(apart) + 1e-9
    return tuple(
        spread([seen for seen, keep in zip(alike, near, strict=True) if keep], MAX_GLIMPSES)
    )
