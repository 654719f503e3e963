"""A camera that comes back after trouble, or a video that plays as if it were one."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.sources.camera import LiveCamera
from gazeline.sources.devices import number_now
from gazeline.sources.frame import Frame
from gazeline.sources.open import SourceName, camera_named, open_source

if TYPE_CHECKING:
    from gazeline.sources.video import Video

RETRY_S = 1.0
MOST_BEHIND_S = 0.5


@dataclass(frozen=True)
class Outage:
    """Comes in place of frames while there are none."""

    reason: str


class LiveSource(Protocol):
    """Frames stamped with `time.perf_counter()`."""

    def rest(self, interval_s: float) -> None:
        """Frames are wanted only this often, so the rest need not be decoded."""

    def __iter__(self) -> Iterator[Frame | Outage]: ...


class ReconnectingCamera:
    def __init__(self, which: CameraId, size_px: Size | None = None) -> None:
        self._which, self._size_px = which, size_px
        self._camera: LiveCamera | None = None

    def rest(self, interval_s: float) -> None:
        if self._camera:
            self._camera.rest_s = interval_s

    def __iter__(self) -> Iterator[Frame | Outage]:
        while True:
            try:
                self._camera = LiveCamera(number_now(self._which), self._size_px)
                yield from self._camera
            except GazelineError as error:
                yield Outage(str(error))
                time.sleep(RETRY_S)


class Playback:
    def __init__(self, path: str | Path, loop: bool = False) -> None:
        self._path, self._loop = path, loop
        self._video = self._open()

    def _open(self) -> "Video":
        from gazeline.sources.video import Video  # FFmpeg is slow to load

        frames = open_source(self._path).frames
        if not isinstance(frames, Video):
            raise GazelineError(
                f"{self._path} is not a camera or a video, which live commands need."
            )
        return frames

    def rest(self, interval_s: float) -> None:
        self._video.rest_s = interval_s

    def __iter__(self) -> Iterator[Frame | Outage]:
        while True:
            start_s = None
            for frame in self._video:
                if start_s is None:
                    start_s = time.perf_counter() - (frame.time_s or 0)
                due_s = start_s + (frame.time_s or 0)
                if (wait_s := due_s - time.perf_counter()) > -MOST_BEHIND_S:
                    time.sleep(max(wait_s, 0))
                    yield Frame(frame.picture, due_s)
            if not self._loop:
                return
            time.sleep(1 / self._video.rate_hz)
            self._video = self._open()


def open_live(
    name: SourceName | CameraId, size_px: Size | None = None, loop: bool = False
) -> LiveSource:
    camera = name if isinstance(name, CameraId) else camera_named(name)
    return ReconnectingCamera(camera, size_px) if camera else Playback(str(name), loop)
