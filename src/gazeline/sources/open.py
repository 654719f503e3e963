"""Opens whatever a user names as a source."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.sources.camera import LiveCamera
from gazeline.sources.devices import WANTED_RATE_HZ, identify, named_cameras
from gazeline.sources.frame import Frame
from gazeline.sources.stills import (
    is_picture,
    mention_skipped,
    pictures_in,
    read_picture,
    read_stills,
)

SourceName = int | str | Path


@dataclass(frozen=True)
class Source:
    frames: Iterable[Frame]
    count: int | None = None
    rate_hz: float | None = None
    """None for stills."""
    size_px: Size | None = None
    """Known beforehand only for a video."""

    @property
    def camera(self) -> LiveCamera | None:
        return self.frames if isinstance(self.frames, LiveCamera) else None

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.frames)


def camera_named(name: SourceName) -> CameraId | None:
    """A number names a camera, even beside a file of that name; `./0` names the file.

    So does a camera's own name, if there is no such file.
    """
    if isinstance(name, int) or (isinstance(name, str) and name.isdecimal()):
        return identify(int(name))
    if isinstance(name, Path) or os.path.lexists(name):
        return None
    cameras = named_cameras() or []
    return next((one for one in cameras if (one.name or "").casefold() == name.casefold()), None)


def open_source(name: SourceName, camera_size_px: Size | None = None, threads: int = 1) -> Source:
    if camera := camera_named(name):
        index = camera.number
        if not 0 <= index < 100:
            raise GazelineError(
                f"There is no camera {index}. For a file or folder, write ./{index}."
            )
        return Source(LiveCamera(index, camera_size_px, may_wait=True), rate_hz=WANTED_RATE_HZ)
    path = Path(str(name))
    if path.is_dir():
        paths = pictures_in(path)
        mention_skipped(path)
        return Source(read_stills(paths), len(paths))
    if is_picture(path):
        return Source([Frame(read_picture(path), file=path.name)], 1)
    from gazeline.sources.video import Video  # FFmpeg is slow to load

    video = Video(path, threads)
    return Source(video, video.count, video.rate_hz, video.size_px)
