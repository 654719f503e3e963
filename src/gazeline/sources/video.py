"""Video files, with the container's own timestamps and rotation."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import av
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.files import require_file
from gazeline.core.picture import MAX_PIXELS, Picture
from gazeline.sources.frame import Frame

TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as a terminal
BT709, FULL_RANGE = 1, 2
ANY_TAGS: dict = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
"""Tags need not be UTF-8. PyAV 19, which Python 3.11 cannot have, allows that unasked."""


@cache
def bgr_from_yuv(bt709: bool, full_range: bool) -> Array:
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    u, v, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    matrix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    if not full_range:
        matrix *= [255 / 219, 255 / 224, 255 / 224]
    return np.c_[matrix, -matrix @ [0 if full_range else 16, 128, 128]]


def as_picture(frame: av.VideoFrame) -> Picture:
    if frame.format.name in ("yuv420p", "yuvj420p"):
        planes = tuple(
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        )
        colours = bgr_from_yuv(frame.colorspace == BT709, frame.color_range == FULL_RANGE)
        picture = Picture(planes, (frame.width, frame.height), colours)
    else:
        picture = Picture.of(frame.to_ndarray(format="bgr24"))
    return picture.turned(round(frame.rotation / 90))


class Video:
    def __init__(self, path: Path, threads: int = 1) -> None:
        require_file(path)
        self.path = path
        try:  # A playlist could otherwise send FFmpeg to the network.
            self._container = av.open(
                str(path.resolve()), options={"protocol_whitelist": "file"}, **ANY_TAGS
            )
        except av.FFmpegError:
            raise GazelineError(
                f"{path} is not a video or a picture that can be read. If it is a recording, it "
                "may have been cut off before its index was written."
            ) from None
        streams = self._container.streams.video
        if (
            not streams
            or self._container.format.name in TEXT_FORMATS
            or not streams[0].codec_context
        ):
            raise GazelineError(f"{path} holds no video.")
        self._stream = stream = streams[0]
        codec = stream.codec_context
        if codec.width * codec.height > MAX_PIXELS:
            raise GazelineError(f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
        self.size_px = codec.width, codec.height
        # On small frames, FFmpeg's own threads cost more than they save.
        codec.thread_count = threads if codec.width * codec.height > 1280 * 720 else 1
        codec.thread_type = "AUTO"
        self.rate_hz = float(stream.average_rate or stream.guessed_rate or 30)
        self._start_s = (self._container.start_time or 0) / av.time_base
        self._length_s = self._stated_length_s()
        self.count = stream.frames or round(self._length_s * self.rate_hz) or None

    def _stated_length_s(self) -> float:
        stream, container = self._stream, self._container
        if container.format.name == "avi":  # FFmpeg shortens a cut AVI's duration to fit
            return stream.frames / self.rate_hz
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        if tag := stream.metadata.get("DURATION"):  # Matroska's, which is the time of the end
            return (
                float(np.dot([float(part) for part in tag.split(":")], [3600, 60, 1]))
                - self._start_s
            )
        return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0

    def __iter__(self) -> Iterator[Frame]:
        count, damaged, end_s, longest_s = 0, 0, 0.0, 1 / self.rate_hz
        with self._container:
            try:
                for packet in self._container.demux(self._stream):
                    damaged += packet.is_corrupt
                    try:
                        frames = self._stream.decode(packet)
                    except av.InvalidDataError:
                        damaged += 1
                        continue
                    for frame in frames:
                        time_s = (
                            count / self.rate_hz
                            if frame.pts is None
                            else frame.time - self._start_s
                        )
                        longest_s = max(longest_s, time_s - end_s)
                        count += 1
                        end_s = time_s + float(frame.duration * (frame.time_base or 0))
                        yield Frame(as_picture(frame), time_s)
            except av.FFmpegError:
                damaged += 1
        if not count:
            raise GazelineError(f"{self.path} holds no frame that can be decoded.")
        if damaged or end_s < self._length_s - 2.5 * longest_s:
            raise GazelineError(
                f"{self.path} is truncated or damaged: {count} frames could be read, up to "
                f"{end_s:.1f} s of {max(end_s, self._length_s):.1f} s. Their rows are kept."
            )
