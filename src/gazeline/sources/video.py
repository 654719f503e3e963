"""Video files, as a player would show them."""

import math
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
from gazeline.sources.video_clock import Clock

TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as a terminal
PICTURE_BRANDS = {"heic", "heix", "mif1", "avif"}  # FFmpeg would give one tile of these
PLANAR = {f"{kind}{chroma}p" for kind in ("yuv", "yuvj") for chroma in (420, 422, 444)}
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
    if frame.format.name in PLANAR:
        planes = tuple(
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        )
        colours = bgr_from_yuv(frame.colorspace == BT709, frame.color_range == FULL_RANGE)
        picture = Picture(planes, (frame.width, frame.height), colours)
    else:
        picture = Picture.of(frame.to_ndarray(format="bgr24"))
    return picture


def orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    """The display matrix as anticlockwise right angles, and whether a mirroring follows them."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return 0, False
    a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist()
    is_mirrored = a * d < b * c
    if is_mirrored:
        a, c = -a, -c
    return round(math.atan2(c, a) / (math.pi / 2)), is_mirrored


class Video:
    def __init__(self, path: Path, threads: int = 1) -> None:
        require_file(path)
        self.path = path
        self.rest_s = 0.0
        """Frames that come sooner than this after the last are dropped, if no other needs them."""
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
        if self._container.metadata.get("major_brand") in PICTURE_BRANDS:
            raise GazelineError(f"{path} is a picture. End its name with .heic or .avif.")
        self.created = self._container.metadata.get("creation_time", "")
        self._stream = stream = streams[0]
        codec, self._pixel_shape = stream.codec_context, float(stream.sample_aspect_ratio or 1)
        stretch = max(self._pixel_shape, 1 / self._pixel_shape)
        if codec.width * codec.height * stretch > MAX_PIXELS:
            raise GazelineError(f"{path} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
        self.size_px = codec.width, codec.height
        # On small frames, FFmpeg's own threads cost more than they save.
        codec.thread_count = threads if codec.width * codec.height > 1280 * 720 else 1
        codec.thread_type = "AUTO"
        self._clock = Clock(path, self._container)
        self.rate_hz = self._clock.rate_hz
        # Transport streams may be joined, and only the decoder can tell that from a lost packet.
        if self._clock.may_be_joined:
            codec.options = {"err_detect": "explode"}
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
                - self._clock.start_s
            )
        return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0

    def _may_drop(self, packet: av.Packet, last_s: float) -> bool:
        if not self.rest_s or packet.pts is None or self._stream.codec_context.name != "mjpeg":
            return False
        return 0 < float(packet.pts * packet.time_base) - self._clock.start_s - last_s < self.rest_s

    def __iter__(self) -> Iterator[Frame]:
        count, damaged, end_s, longest_s = 0, 0, 0.0, 1 / self.rate_hz
        seen_rotation, time_s = None, 0.0
        with self._container:
            try:
                for packet in self._container.demux(self._stream):
                    if count and self._may_drop(packet, time_s):
                        end_s += 1 / self.rate_hz
                        continue
                    damaged += packet.is_corrupt and not self._clock.may_be_joined
                    try:
                        frames = self._stream.decode(packet)
                    except av.InvalidDataError:
                        damaged += 1
                        continue
                    self._clock.note(packet)
                    for frame in frames:
                        # A stream may state it once. And side data keeps a frame alive longer.
                        if seen_rotation is None or frame.rotation not in (0, seen_rotation):
                            seen_rotation = frame.rotation
                            quarters, is_mirrored = orientation(frame)
                        time_s = self._clock.time_s(frame)
                        damaged += self._clock.may_be_joined and frame.is_corrupt
                        longest_s = max(longest_s, time_s - end_s)
                        count += 1
                        end_s = time_s + float(frame.duration * (frame.time_base or 0))
                        picture = (
                            as_picture(frame).with_square_pixels(self._pixel_shape).turned(quarters)
                        )
                        yield Frame(picture.mirrored() if is_mirrored else picture, time_s)
            except av.FFmpegError:
                damaged += 1
        if not count:
            raise GazelineError(f"{self.path} holds no frame that can be decoded.")
        is_short = end_s < self._length_s - 2.5 * longest_s and not self._clock.may_be_joined
        if damaged or is_short:
            raise GazelineError(
                f"{self.path} is truncated or damaged: {count} frames could be read, up to "
                f"{end_s:.1f} s of {max(end_s, self._length_s):.1f} s. Their rows are kept."
            )
