"""Writes profiles on another thread, so that a click never waits for the disk."""

import logging
import threading
from dataclasses import replace
from pathlib import Path

from gazeline.core.camera_id import CameraId
from gazeline.personal import home
from gazeline.personal.profile import Profile

log = logging.getLogger(__name__)
SAVE_AFTER_S = 20.0


class Keeper:
    def __init__(self, path: Path, camera: CameraId | None = None) -> None:
        self._path, self._camera, self._lock = path, camera, threading.Lock()
        self._unsaved: Profile | None = None
        self._timer: threading.Timer | None = None

    def __call__(self, profile: Profile, is_new: bool) -> None:
        """A new calibration is written at once; more looks, with the others that follow soon."""
        if is_new or profile.camera is None:
            profile = replace(profile, camera=self._camera)
        if is_new:
            self.close()
            with self._lock:
                home.save_calibration(profile, self._path)
            return
        self._unsaved = profile
        if not (self._timer and self._timer.is_alive()):
            self._timer = threading.Timer(SAVE_AFTER_S, self._save)
            self._timer.daemon = True
            self._timer.start()

    def _save(self) -> None:
        with self._lock:
            profile, self._unsaved = self._unsaved, None
            try:
                if profile:
                    profile.save(self._path)
            except OSError as error:
                log.warning("The profile could not be saved to %s: %s", self._path, error.strerror)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._save()
