"""Videos of a person who follows a script, made from their stills."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from people import Person

from gazeline.core.arrays import Image

RATE_HZ = 30
NOISE_LEVELS, SWAY_PX = 2, 4
Script = Sequence[tuple[float, int]]
"""From each time on, one still."""


def frames_of(person: Person, script: Script, length_s: float, shrink: int = 1) -> Iterator[Image]:
    """Each with fresh sensor noise."""
    rng, starts_s = np.random.default_rng(0), [start_s for start_s, _ in script]
    shown, image, noise = None, None, None
    for number in range(round(length_s * RATE_HZ)):
        still = script[max(0, np.searchsorted(starts_s, (number + 0.01) / RATE_HZ) - 1)][1]
        if still != shown:
            shown, image = still, person.image(still)
            image = cv2.resize(image, None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA)
        if noise is None:
            noise = rng.normal(0, NOISE_LEVELS, (len(image) + 97, *image.shape[1:])).astype(np.int8)
        top = number * 13 % 97
        yield cv2.add(image, noise[top : top + len(image)], dtype=cv2.CV_8U)


def film(path: Path, frames: Iterator[Image]) -> Path:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE_HZ, {"preset": "ultrafast", "crf": "18"})
        for image in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = image.shape[:2]
            planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    return path


def swaying(frames: Iterator[Image]) -> Iterator[Image]:
    """As someone who sits quietly: a few millimetres in a few seconds."""
    for number, image in enumerate(frames):
        x, y = SWAY_PX * np.sin(number / RATE_HZ * np.array([1.3, 1.9]))
        shift = np.array([[1, 0, x], [0, 1, y]])
        yield cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def film_as_webcam(path: Path, frames: Iterator[Image]) -> Path:
    """MJPEG with colour at half the width."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", RATE_HZ, pix_fmt="yuvj422p")
        stream.codec_context.qmin = stream.codec_context.qmax = 3
        for image in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path
