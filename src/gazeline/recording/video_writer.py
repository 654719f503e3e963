"""Writes pictures as an H.264 video."""

from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.core.arrays import Image
from gazeline.core.errors import GazelineError
from gazeline.core.files import is_stream, naming
from gazeline.core.picture import reuse_frames_memory

FORMATS = {".mp4": "mp4", ".mkv": "matroska", ".mov": "mov"}
TICK = Fraction(1, 90_000)
BT601 = 6
"""FFmpeg's number for the colours that OpenCV converts to."""
ENCODING = {"preset": "ultrafast", "qp": "25"}
"""A fixed quantiser halves the time, as it needs no look ahead."""


def check_video_name(path: Path, otherwise: str = "") -> None:
    if path.suffix.lower() not in FORMATS:
        raise GazelineError(f"{path} must be a video ({', '.join(FORMATS)}){otherwise}.")
    if is_stream(path):
        raise GazelineError(f"A video needs a file, but {path} is a pipe or a device.")


class VideoWriter:
    """The first picture sets the size."""

    def __init__(self, path: Path, rate_hz: float, suffix: str | None = None) -> None:
        self._path, self._format = path, FORMATS[(suffix or path.suffix).lower()]
        self._rate = Fraction(rate_hz).limit_denominator(1001)
        reuse_frames_memory()
        self._container: Any = None
        self._last_tick = -1
        # Out of reach of Ctrl-C, which could lose a key frame between encoding and storing it.
        self._encoder = ThreadPoolExecutor(1)
        self._encoding: Future[None] | None = None

    def write(self, image: Image, time_s: float) -> None:
        """The image is encoded meanwhile, and must not be changed."""
        self._wait()
        self._encoding = self._encoder.submit(self._encode, image, time_s)

    def close(self) -> None:
        self._encoder.shutdown()
        if self._container:
            with naming(self._path), self._container:
                self._container.mux(self._stream.encode())
        self._wait()

    def _wait(self) -> None:
        encoding, self._encoding = self._encoding, None
        if encoding:
            encoding.result()

    def _encode(self, image: Image, time_s: float) -> None:
        import av

        if self._container is None:
            self._container = av.open(str(self._path.resolve()), "w", self._format)
            self._stream = self._container.add_stream("libx264", self._rate, ENCODING)
            self._codec = self._stream.codec_context
            self._codec.height, self._codec.width = (side + side % 2 for side in image.shape[:2])
            self._codec.pix_fmt, self._codec.time_base = "yuv420p", TICK
            self._codec.colorspace, self._codec.thread_count = BT601, 1
        planes: Any = cv2.cvtColor(self._fitted(image), cv2.COLOR_BGR2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        frame.pts = self._last_tick = max(self._last_tick + 1, round(time_s / TICK))
        frame.time_base = TICK
        with naming(self._path):
            self._container.mux(self._stream.encode(frame))

    def _fitted(self, image: Image) -> Image:
        shape = self._codec.height, self._codec.width, 3
        if image.shape == shape:
            return image
        canvas = np.zeros(shape, np.uint8)
        scale = min(np.divide(canvas.shape[:2], image.shape[:2]))
        if abs(scale - 1) > 0.01 or scale < 1:
            image = cv2.resize(image, [max(1, int(side * scale)) for side in image.shape[1::-1]])
        canvas[: image.shape[0], : image.shape[1]] = image
        return canvas
