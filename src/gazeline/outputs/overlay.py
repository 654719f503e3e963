"""Pictures and videos with gaze and head arrows drawn on them."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.arrays import Array, Image
from gazeline.errors import GazelineError
from gazeline.geometry.angles import direction_from_angles
from gazeline.geometry.camera import Camera
from gazeline.picture import Picture
from gazeline.sample import Sample
from gazeline.sources.stills import is_picture

GAZE_BGR, HEAD_BGR = (80, 230, 60), (255, 170, 40)
GAZE_MM, HEAD_MM = 140, 70
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 90_000)


def annotate(picture: Picture, sample: Sample, camera: Camera) -> Image:
    image = picture.whole()
    stroke = max(1, round(max(picture.size_px) / 450))

    def arrow(start_mm: Array, step_mm: Array, colour: tuple[int, int, int]) -> None:
        ends = camera.project(np.array([start_mm, start_mm + step_mm])).clip(-1e5, 1e5)
        start, end = (tuple(point) for point in ends.round().astype(int).tolist())
        for paint, width in (((20, 20, 20), stroke + 2), (colour, stroke)):
            cv2.arrowedLine(image, start, end, paint, width, cv2.LINE_AA, tipLength=0.2)

    if sample.head_rad and sample.origin_mm:
        arrow(
            np.array(sample.origin_mm),
            HEAD_MM * direction_from_angles(np.array(sample.head_rad[:2])),
            HEAD_BGR,
        )
    for eye in (sample.left, sample.right):
        if eye and eye.gaze_rad:
            arrow(
                np.array(eye.centre_mm),
                GAZE_MM * direction_from_angles(np.array(eye.gaze_rad)),
                GAZE_BGR,
            )
    label = sample.status.replace("_", " ")
    if sample.gaze_rad:
        pitch, yaw = np.degrees(sample.gaze_rad)
        label = f"pitch {pitch:+z.0f}  yaw {yaw:+z.0f}  confidence {sample.confidence:.2f}"
    scale = max(picture.size_px) / 1200
    (width, height), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    image[: 2 * height, : width + 2 * height] //= 4
    place = (height, round(1.4 * height))
    cv2.putText(
        image, label, place, cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), 1, cv2.LINE_AA
    )
    return image


def write_picture(path: Path, image: Image) -> None:
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def check_overlay(path: Path, frame_count: int | None) -> None:
    if is_picture(path) and frame_count == 1 and cv2.haveImageWriter(path.suffix):
        return
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        raise GazelineError(
            f"The overlay must be a video ({', '.join(VIDEO_SUFFIXES)}) or, for one picture, "
            "a .png or .jpg."
        )


class Overlay:
    """Writes to a picture or a video, as the name says. Stills are shown for half a second each."""

    def __init__(self, path: Path, rate_hz: float | None) -> None:
        self._path = path
        self._rate = Fraction(rate_hz or 2).limit_denominator(1001)
        self._container: Any = None
        self._last_tick = -1

    def write(self, image: Image, sample: Sample) -> None:
        if is_picture(self._path):
            write_picture(self._path, image)
            return
        import av

        if self._container is None:
            self._container = av.open(str(self._path.resolve()), "w")
            self._stream = self._container.add_stream("libx264", self._rate, {"preset": "veryfast"})
            self._codec = self._stream.codec_context
            self._codec.height, self._codec.width = (side + side % 2 for side in image.shape[:2])
            self._codec.pix_fmt, self._codec.time_base = "yuv420p", TICK
        frame = av.VideoFrame.from_ndarray(self._fitted(image), format="bgr24")
        time_s = sample.frame / self._rate if sample.time_s is None else sample.time_s
        frame.pts = self._last_tick = max(self._last_tick + 1, round(time_s / TICK))
        frame.time_base = TICK
        self._container.mux(self._stream.encode(frame))

    def _fitted(self, image: Image) -> Image:
        canvas = np.zeros((self._codec.height, self._codec.width, 3), np.uint8)
        scale = min(np.divide(canvas.shape[:2], image.shape[:2]))
        if abs(scale - 1) > 0.01 or scale < 1:
            image = cv2.resize(image, [max(1, int(side * scale)) for side in image.shape[1::-1]])
        canvas[: image.shape[0], : image.shape[1]] = image
        return canvas

    def close(self) -> None:
        if self._container:
            self._container.mux(self._stream.encode())
            self._container.close()
