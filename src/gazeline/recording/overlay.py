"""Pictures and videos with gaze and head arrows drawn on them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.core.arrays import Image, Vectors
from gazeline.core.errors import GazelineError
from gazeline.core.files import is_stream, naming, replacing
from gazeline.core.picture import Picture
from gazeline.geometry.angles import direction_from_angles
from gazeline.geometry.camera import Camera
from gazeline.movements.attention import Attended
from gazeline.sources.stills import is_picture
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Tracker

GAZE_BGR, HEAD_BGR = (80, 230, 60), (255, 170, 40)
GAZE_MM, HEAD_MM = 140, 70
BELOW_CHIN_MM = np.array([-50, 130, 0])
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 90_000)


def annotate(
    tracker: Tracker, picture: Picture, samples: Sequence[Sample], attended: Sequence[Attended] = ()
) -> Image:
    """Each face's gaze, head, number and object. The corner has the first face's figures."""
    picture = tracker.upright(picture)
    image = picture.whole()
    for sample, own in zip_longest(samples, attended):
        if sample.origin_mm and sample.head_rad:
            camera = tracker.setup_of(sample.person).camera_for(picture.size_px)
            draw_face(image, camera, sample, own.hit.name if own and own.hit else "")
    label = samples[0].status.replace("_", " ")
    if samples[0].gaze_rad:
        pitch, yaw = np.degrees(samples[0].gaze_rad)
        label = f"pitch {pitch:+z.0f}  yaw {yaw:+z.0f}  confidence {samples[0].confidence:.2f}"
    draw_label(image, f"{samples[0].person}: {label}" if len(samples) > 1 else label, (0, 0))
    return image


def draw_face(image: Image, camera: Camera, sample: Sample, looked_at: str) -> None:
    assert sample.origin_mm and sample.head_rad
    origin_mm, stroke = np.array(sample.origin_mm), max(1, round(max(image.shape) / 450))

    def at(step_mm: Vectors) -> tuple[int, int]:
        x, y = camera.project(np.array([origin_mm + step_mm]))[0].clip(-1e5, 1e5)
        return round(x), round(y)

    arrows = [(HEAD_MM * direction_from_angles(np.array(sample.head_rad[:2])), HEAD_BGR)]
    if sample.direction:
        arrows.append((GAZE_MM * np.array(sample.direction), GAZE_BGR))
    start = at(np.zeros(3))
    for step_mm, colour in arrows:
        for paint, width in (((20, 20, 20), stroke + 2), (colour, stroke)):
            cv2.arrowedLine(image, start, at(step_mm), paint, width, cv2.LINE_AA, tipLength=0.2)
    words = [looked_at] if looked_at else []
    if sample.looks_at_person is not None:
        words.append(f"person {sample.looks_at_person}")
    if sample.eye_contact:
        words.append("eye contact")
    label = f"{sample.person}: {', '.join(words)}" if words else str(sample.person)
    draw_label(image, label, at(BELOW_CHIN_MM))


def draw_label(image: Image, text: str, corner: tuple[int, int]) -> None:
    """White on a dark strip, moved as far as it must be to lie in the picture."""
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, max(image.shape) / 1200
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    left = max(0, min(corner[0], image.shape[1] - width - height))
    top = max(0, min(corner[1], image.shape[0] - 2 * height))
    image[top : top + 2 * height, left : left + width + height] //= 4
    place = left + height // 2, top + round(1.4 * height)
    cv2.putText(image, text, place, font, scale, (255, 255, 255), 1, cv2.LINE_AA)


def write_picture(path: Path, image: Image) -> None:
    with replacing(path) as draft:
        draft.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def check_overlay(path: Path, frame_count: int | None) -> None:
    if is_picture(path) and frame_count == 1 and cv2.haveImageWriter(path.suffix):
        return
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        raise GazelineError(
            f"The overlay must be a video ({', '.join(VIDEO_SUFFIXES)}) or, for one picture, "
            "a .png or .jpg."
        )
    if is_stream(path):
        raise GazelineError(f"The overlay needs a file, but {path} is a pipe or a device.")


class Overlay:
    """Writes to a picture or a video, as the name says. Stills are shown for half a second each."""

    def __init__(self, path: Path, rate_hz: float | None) -> None:
        self._path = path
        self._rate = Fraction(rate_hz or 2).limit_denominator(1001)
        self._container: Any = None
        self._last_tick = -1
        # Out of reach of Ctrl-C, which could lose a key frame between encoding and storing it.
        self._encoder = ThreadPoolExecutor(1)

    def write(self, image: Image, sample: Sample) -> None:
        if is_picture(self._path):
            write_picture(self._path, image)
        else:
            self._encoder.submit(self._encode, image, sample).result()

    def _encode(self, image: Image, sample: Sample) -> None:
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
        with naming(self._path):
            self._container.mux(self._stream.encode(frame))

    def _fitted(self, image: Image) -> Image:
        canvas = np.zeros((self._codec.height, self._codec.width, 3), np.uint8)
        scale = min(np.divide(canvas.shape[:2], image.shape[:2]))
        if abs(scale - 1) > 0.01 or scale < 1:
            image = cv2.resize(image, [max(1, int(side * scale)) for side in image.shape[1::-1]])
        canvas[: image.shape[0], : image.shape[1]] = image
        return canvas

    def close(self) -> None:
        self._encoder.shutdown()
        if self._container:
            with naming(self._path), self._container:
                self._container.mux(self._stream.encode())
