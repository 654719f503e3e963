"""A look: a known target, and a few frames of the eyes on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import cv2
import numpy as np

from gazeline.arrays import Array, Image
from gazeline.errors import GazelineError
from gazeline.face.pose import HeadPose
from gazeline.geometry.normalise import EYE, PatchShape, face_from_patch
from gazeline.model.reader import FACE, Reader, Reading
from gazeline.picture import Size, warp

T = TypeVar("T")
Kind = Literal["calibration", "click", "recentre"]
MAX_GLIMPSES = 5

REGION = PatchShape((84, 60), EYE.focal_px, EYE.distance_mm)
"""An eye patch with a margin, 52 by 37 mm: all that is kept of a face."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One frame of a look."""

    regions: Image
    """The left eye's and the right one's, in colour, not equalised."""
    pose: HeadPose
    usable: Array
    signature: Array
    frame_px: Size
    reading: Reading

    def cut(self, part: int, shape: PatchShape, colour: bool) -> Image:
        if part == FACE:
            raise GazelineError(
                "This model looks at the whole face, which profiles do not keep. Calibrate with "
                "the same --model that you track with."
            )
        matrix = np.linalg.inv(face_from_patch(REGION)) @ face_from_patch(shape)
        patch = warp(self.regions[part], matrix, shape.size_px)
        return patch if colour else cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY)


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
        fields = zip(*(vars(seen.reading).values() for seen in self.glimpses), strict=True)
        return Reading(*(np.mean(values, axis=0) for values in fields))

    @property
    def pose(self) -> HeadPose:
        return self.glimpses[len(self.glimpses) // 2].pose

    def read_by(self, reader: Reader) -> "Look":
        again = (replace(seen, reading=reader.read(seen.pose, seen.cut)) for seen in self.glimpses)
        return replace(self, glimpses=tuple(again))


def spread(items: Sequence[T], most: int) -> list[T]:
    """Up to so many of the items, evenly spaced."""
    return [
        items[int((n + 0.5) * len(items) / min(most, len(items)))]
        for n in range(min(most, len(items)))
    ]


def steadiest(glimpses: Sequence[Glimpse]) -> tuple[Glimpse, ...]:
    """A few frames of a fixation, without those on the way to it or beside a blink."""
    most_eyes = max(
        (tuple(seen.usable) for seen in glimpses), key=[tuple(s.usable) for s in glimpses].count
    )
    alike = [seen for seen in glimpses if tuple(seen.usable) == most_eyes]
    gazes = np.array([seen.reading.gaze_rad[seen.usable].mean(axis=0) for seen in alike])
    apart = np.linalg.norm(gazes - np.median(gazes, axis=0), axis=1)
    near = apart <= 1.5 * np.median(apart) + 1e-9
    return tuple(
        spread([seen for seen, keep in zip(alike, near, strict=True) if keep], MAX_GLIMPSES)
    )
