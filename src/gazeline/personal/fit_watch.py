"""Notices when a profile has stopped fitting, and keeps wrong clicks out of it."""

import logging
from collections import deque
from statistics import median

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.points import Point
from gazeline.face.signature import SAME, Gallery
from gazeline.geometry.screen import Screen
from gazeline.personal.looks import Look
from gazeline.personal.profile import Profile

log = logging.getLogger(__name__)
ANOTHER_FACE = "This does not look like the person who calibrated."
OTHER_EYES = "The eyes look different from the calibration: glasses on or off, or other light."
DRIFTED = "The gaze keeps missing its targets; the camera may have moved."
OFF_SCREEN = "The gaze keeps falling outside the screen; the camera may have moved."

CHANGED_EYES = 0.6
MAX_CLICK_MISS_DEG = 8.0
SMALL_SHIFT_DEG = 4.0
CHECKS, CLICKS, FRAMES = 9, 5, 450


class FitWatch:
    def __init__(self, profile: Profile) -> None:
        self.trouble: str | None = None
        self._gallery = Gallery(profile.signatures())
        self._drift_deg = max(SMALL_SHIFT_DEG, 1.5 * (profile.quality.error_deg or 0))
        self._faces: deque[tuple[bool, bool]] = deque(maxlen=CHECKS)
        self._misses_deg: deque[Array] = deque(maxlen=CLICKS)
        self._outside: deque[bool] = deque(maxlen=FRAMES)
        self._unconfirmed_deg: Array | None = None
        self._said: set[str] = set()

    def see(
        self,
        signature: Array | None,
        is_stranger: bool,
        point_px: Point | None,
        screen: Screen | None,
    ) -> None:
        if screen and not is_stranger:
            inside = (
                point_px is not None and abs(np.divide(point_px, screen.size_px) - 0.5).max() < 0.65
            )
            self._outside.append(not inside)
        if signature is not None:
            changed = self._gallery.distance_around_eyes(signature) > CHANGED_EYES
            self._faces.append((is_stranger, changed and not is_stranger))
            self._review()

    def admits(self, look: Look, miss_rad: Array) -> bool:
        """A click must be near the gaze. A large recentring needs a second that agrees with it."""
        miss = np.degrees(miss_rad)
        if look.kind == "click":
            # A face that is tracked on little likeness must not make itself the owner's.
            if self._gallery.distance(look.glimpses[0].signature) >= SAME:
                return False
            self._misses_deg.append(miss)
            self._review()
            return bool(np.linalg.norm(miss) < MAX_CLICK_MISS_DEG)
        first, self._unconfirmed_deg = self._unconfirmed_deg, miss
        shifts = [miss] if first is None else [miss, miss - first]
        return bool(np.linalg.norm(shifts, axis=1).min() < SMALL_SHIFT_DEG)

    def _review(self) -> None:
        strangers, changed = np.sum(self._faces or [(0, 0)], axis=0)
        drift = [median(axis) for axis in zip(*self._misses_deg, strict=True)]
        signs = {
            ANOTHER_FACE: strangers >= CHECKS - 2,
            DRIFTED: len(self._misses_deg) == CLICKS and np.linalg.norm(drift) > self._drift_deg,
            OTHER_EYES: changed >= CHECKS - 1,
            OFF_SCREEN: sum(self._outside) > 0.8 * FRAMES,
        }
        self.trouble = next((trouble for trouble, seen in signs.items() if seen), None)
        if self.trouble and self.trouble not in self._said:
            self._said.add(self.trouble)
            log.warning(
                "The profile may no longer fit. %s Recentre or calibrate again.", self.trouble
            )
