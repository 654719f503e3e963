"""Live cameras. A thread captures, and a slow reader gets the newest frame, never a backlog."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from typing import Protocol

import cv2

from gazeline.core.arrays import Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture, Size
from gazeline.sources.frame import Frame

log = logging.getLogger(__name__)
WANTED_SIZE_PX = (1280, 720)
WANTED_RATE_HZ = 30
FIRST_FRAME_S = 8.0
SILENCE_S = 2.0


class Device(Protocol):
    """The part of cv2.VideoCapture that is used."""

    def isOpened(self) -> bool: ...
    def grab(self) -> bool: ...
    def retrieve(self) -> tuple[bool, Image]: ...
    def release(self) -> None: ...


def open_device(index: int, size_px: Size) -> Device:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    device = cv2.VideoCapture(index, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
    # Uncompressed, most USB cameras manage only 10 frames a second at this size.
    device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    device.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
    device.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
    device.set(cv2.CAP_PROP_FPS, WANTED_RATE_HZ)
    return device


def find_cameras(most: int = 4) -> list[int]:
    found = []
    for index in range(most):
        device = open_device(index, WANTED_SIZE_PX)
        if device.isOpened():
            found.append(index)
        device.release()
    return found


class LiveCamera:
    """Frames stamped with `time.perf_counter()`. Any failure is a GazelineError that says why."""

    def __init__(self, index: int, size_px: Size | None = None) -> None:
        self.index = index
        self.rest_s = 0.0
        """Frames that come sooner than this after the last are dropped without being decoded."""
        self._device = open_device(index, size_px or WANTED_SIZE_PX)
        if not self._device.isOpened():
            raise GazelineError(
                f"Camera {index} cannot be opened: it is absent, another program is using it, or "
                "this program lacks permission. `gazeline doctor` lists the cameras."
            )
        self._arrived = threading.Condition()
        self._newest: Frame | None = None
        self._running = True

    def _capture(self) -> None:
        last_s, grabbed, first_s = -float("inf"), 0, 0.0
        while self._running and self._device.grab():
            now_s, grabbed = time.perf_counter(), grabbed + 1
            if grabbed == 1:
                first_s = now_s
            elif grabbed == 31 and (rate_hz := 30 / (now_s - first_s)) < 0.7 * WANTED_RATE_HZ:
                log.warning(
                    "Camera %d gives %.0f frames a second; more light may help.",
                    self.index,
                    rate_hz,
                )
            if now_s - last_s >= self.rest_s and (read := self._device.retrieve())[0]:
                last_s = now_s
                with self._arrived:
                    self._newest = Frame(Picture.of(read[1]), now_s)
                    self._arrived.notify()
        self._device.release()
        with self._arrived:
            self._running = False
            self._arrived.notify()

    def __iter__(self) -> Iterator[Frame]:
        thread = threading.Thread(target=self._capture, daemon=True)
        thread.start()
        last: Picture | None = None
        deadline_s = time.perf_counter() + FIRST_FRAME_S
        try:
            while True:
                with self._arrived:
                    self._arrived.wait_for(
                        lambda: self._newest or not self._running, deadline_s - time.perf_counter()
                    )
                    frame, self._newest = self._newest, None
                if frame and frame.picture and not (last and frame.picture.repeats(last)):
                    last = frame.picture
                    yield frame
                    deadline_s = time.perf_counter() + SILENCE_S
                elif not self._running or time.perf_counter() >= deadline_s:
                    raise GazelineError(f"Camera {self.index} {self._trouble(last is not None)}.")
        finally:
            self._running = False
            thread.join(timeout=1)

    def _trouble(self, has_worked: bool) -> str:
        if not has_worked:
            return "opens but gives no picture; another program may be using it"
        return "is frozen or covered" if self._running else "stopped; it may have been unplugged"
