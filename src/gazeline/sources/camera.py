"""Live cameras. A thread captures, and a slow reader gets the newest frame, never a backlog."""

import logging
import sys
import threading
import time
from collections.abc import Iterator

from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture, Size
from gazeline.sources import devices
from gazeline.sources.frame import Frame

log = logging.getLogger(__name__)
FIRST_FRAME_S = 8.0
SILENCE_S = 2.0
PERMISSION_S, RETRY_S = 20.0, 0.05


class LiveCamera:
    """Frames stamped with `time.perf_counter()`. Any failure is a GazelineError that says why."""

    def __init__(self, index: int, size_px: Size | None = None, may_wait: bool = False) -> None:
        """macOS asks the user for permission and fails at once. `may_wait` awaits the answer."""
        self.index = index
        self.rest_s = 0.0
        """Frames that come sooner than this after the last are dropped without being decoded."""
        end_s = time.perf_counter() + (PERMISSION_S if may_wait and sys.platform == "darwin" else 0)
        self.device = devices.open_device(index, size_px or devices.WANTED_SIZE_PX)
        if not self.device.isOpened() and time.perf_counter() < end_s:
            log.warning("If macOS asks, allow the use of the camera.")
        while not self.device.isOpened():
            if time.perf_counter() >= end_s:
                raise GazelineError(
                    f"Camera {index} cannot be opened: it is absent, another program is using it, "
                    "or this program lacks permission. `gazeline doctor` lists the cameras."
                )
            time.sleep(10 * RETRY_S)
            self.device = devices.open_device(index, size_px or devices.WANTED_SIZE_PX)
        self._arrived = threading.Condition()
        self._newest: Frame | None = None
        self._running = True

    def _frames(self) -> Iterator[Frame | None]:
        """One for each that the camera gives; None for those that are dropped."""
        last_s = -float("inf")
        while self._running:
            if not self.device.grab():
                if sys.platform != "darwin":  # whose grab gives up after a second
                    return
                time.sleep(RETRY_S)
                continue
            now_s = time.perf_counter()
            # DirectShow's grab does not wait for a frame; its retrieve does.
            is_direct_show = sys.platform == "win32"
            if now_s - last_s < self.rest_s:
                time.sleep(1 / devices.WANTED_RATE_HZ if is_direct_show else 0)
                yield None
            elif (read := self.device.retrieve())[0]:
                last_s = time.perf_counter() if is_direct_show else now_s
                yield Frame(Picture.of(read[1]), last_s)

    def _capture(self) -> None:
        first_s = 0.0
        for count, frame in enumerate(self._frames()):
            if count == 0:
                first_s = time.perf_counter()
            elif count == 30:
                self._check_rate(count / (time.perf_counter() - first_s))
            if frame:
                with self._arrived:
                    self._newest = frame
                    self._arrived.notify()
        self.device.release()
        with self._arrived:
            self._running = False
            self._arrived.notify()

    def _check_rate(self, rate_hz: float) -> None:
        if rate_hz < 0.7 * devices.WANTED_RATE_HZ:
            log.warning(
                "Camera %d gives %.0f frames a second; more light may help.", self.index, rate_hz
            )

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
