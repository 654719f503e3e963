"""Whether a person looks into the lens, or at someone else."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from gazeline.core.points import Triple
from gazeline.tracking.sample import Sample

T = TypeVar("T")
ERRORS_ALLOWED = 1.8
"""Of misses that scatter evenly in two dimensions, 92% lie within this many times their mean."""
LEAST_ALLOWANCE_DEG = 5.0
"""A calibration on the screen says little of the error at the lens, which lies beyond it."""
LETTING_GO = 1.3
"""A look that has begun lasts until the gaze is this many allowances away."""
FACE_RADIUS_MM = 120.0
SHORTFALL = 0.25
"""Of a look far from the camera, the network reads about this share too little."""
SETTLES_S, FORGOTTEN_S = 0.09, 0.7
LENS = (0.0, 0.0, 0.0)


def degrees_off(origin_mm: Triple, direction: Triple, place_mm: Triple) -> float:
    """The angle between a ray and the line to a place."""
    along = sum((p - o) * d for p, o, d in zip(place_mm, origin_mm, direction, strict=True))
    cosine = along / max(math.dist(origin_mm, place_mm), 1e-9)
    return math.degrees(math.acos(min(max(cosine, -1), 1)))


class Settled(Generic[T]):
    """A value that changes only once the new one has lasted. It outlasts a blink."""

    def __init__(self, value: T) -> None:
        self.value = value
        self._time_s = -math.inf
        self._differs_since_s: float | None = None

    def update(self, time_s: float | None, value: T) -> None:
        """A still, which has no time, is judged by itself."""
        if time_s is None:
            self.value = value
            return
        is_stale = not 0 < time_s - self._time_s <= FORGOTTEN_S
        self._time_s = time_s
        if value != self.value and self._differs_since_s is None:
            self._differs_since_s = time_s
        since_s = time_s if self._differs_since_s is None else self._differs_since_s
        if is_stale or value == self.value or time_s - since_s >= SETTLES_S:
            self.value, self._differs_since_s = value, None


class Contact:
    """Follows one person."""

    def __init__(self) -> None:
        self._has_contact = Settled(False)
        self._looks_at: Settled[int | None] = Settled(None)

    def added_to(self, sample: Sample, everyone: Sequence[Sample], error_deg: float) -> Sample:
        """The sample with `lens_deg`, `eye_contact` and `looks_at_person`."""
        if not (sample.origin_mm and sample.direction):
            return sample
        lens_deg = degrees_off(sample.origin_mm, sample.direction, LENS)
        if not sample.lids_moving:
            allowance_deg = max(ERRORS_ALLOWED * error_deg, LEAST_ALLOWANCE_DEG)
            is_held = self._has_contact.value and sample.time_s is not None
            reach_deg = allowance_deg * (LETTING_GO if is_held else 1)
            self._has_contact.update(sample.time_s, lens_deg <= reach_deg)
            whom = face_looked_at(sample, everyone, allowance_deg + SHORTFALL * lens_deg)
            self._looks_at.update(sample.time_s, whom)
        return replace(
            sample,
            lens_deg=lens_deg,
            eye_contact=self._has_contact.value,
            looks_at_person=self._looks_at.value,
        )


def face_looked_at(sample: Sample, everyone: Sequence[Sample], allowance_deg: float) -> int | None:
    assert sample.origin_mm and sample.direction
    misses_deg = {}
    for other in everyone:
        if other.origin_mm and other.person != sample.person:
            apart_mm = math.dist(sample.origin_mm, other.origin_mm)
            radius_deg = math.degrees(math.atan2(FACE_RADIUS_MM, apart_mm))
            miss_deg = degrees_off(sample.origin_mm, sample.direction, other.origin_mm) - radius_deg
            if miss_deg <= allowance_deg:
                misses_deg[other.person] = miss_deg
    return min(misses_deg, key=misses_deg.__getitem__, default=None)
