"""Pictures and videos with gaze and head arrows drawn on them."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.arrays import Image, Vectors
from gazeline.core.files import replacing
from gazeline.core.picture import Picture
from gazeline.geometry.angles import direction_from_angles
from gazeline.geometry.camera import Camera
from gazeline.movements.attention import Attended
from gazeline.recording.video_writer import VideoWriter, check_video_name
from gazeline.sources.stills import is_picture
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Tracker

GAZE_BGR, HEAD_BGR = (80, 230, 60), (255, 170, 40)
GAZE_MM, HEAD_MM = 140, 70
BELOW_CHIN_MM = np.array([-50, 130, 0])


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
    check_video_name(path, " or, for one picture, a .png or .jpg")


class Overlay:
    """Writes to a picture or a video, as the name says. Stills are shown for half a second each."""

    def __init__(self, path: Path, rate_hz: float | None) -> None:
        self._path, self._rate_hz = path, rate_hz or 2
        self._video = None if is_picture(path) else VideoWriter(path, self._rate_hz)

    def write(self, image: Image, sample: Sample) -> None:
        if self._video is None:
            write_picture(self._path, image)
        elif sample.time_s is None:
            self._video.write(image, sample.frame / self._rate_hz)
        else:
            self._video.write(image, sample.time_s)

    def close(self) -> None:
        if self._video:
            self._video.close()
