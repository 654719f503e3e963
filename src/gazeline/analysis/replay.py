"""A video of the gaze and its fixations, drawn over a screen recording or the trials' stimuli."""

import logging
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from gazeline.analysis.figures import BLANK_BGR
from gazeline.analysis.measures import END, START, Gaze, X
from gazeline.analysis.stimuli import SHAPE_WITHIN, Stimuli
from gazeline.analysis.trials import WHOLE, Trial
from gazeline.core.arrays import Image
from gazeline.core.errors import GazelineError
from gazeline.core.files import replacing
from gazeline.core.picture import Size, same_shape
from gazeline.recording.overlay import draw_label
from gazeline.recording.video_writer import VideoWriter
from gazeline.sources.video import Video

log = logging.getLogger(__name__)
RATE_HZ, MOST_PX, TRAIL_S = 30, 1920, 2.0
GAZE_BGR, FIXATION_BGR, RIM_BGR = (40, 40, 230), (0, 159, 230), (255, 255, 255)
IN_A_NAME = re.compile(r"(\d{4})\D?(\d\d)\D?(\d\d)\D{1,4}(\d\d)\D?(\d\d)\D?(\d\d)(?!\d)")
Scene = Iterator[tuple[float, Image]]
"""What the screen showed, frame by frame, at these times of the recording."""


def started(video: Video) -> datetime | None:
    """As recorders put it into a file's name, in local time, or else into its tags."""
    if found := IN_A_NAME.search(video.path.stem):
        with suppress(ValueError):
            return datetime.strptime("".join(found.groups()), "%Y%m%d%H%M%S")
    with suppress(ValueError):
        return datetime.fromisoformat(video.created)
    return None


def offset_by_clock_s(video: Video, recording_started: datetime | None) -> float:
    """The video's time at which the recording starts."""
    own = started(video)
    if own is None or recording_started is None:
        which = "recording" if own else "video"
        log.warning(
            "The %s states no start, so both are taken to start together. See --offset-s.", which
        )
        return 0.0
    own = own if own.tzinfo else own.replace(tzinfo=recording_started.tzinfo)
    offset_s = recording_started.timestamp() - own.timestamp()
    log.info("By their clocks, --offset-s is %.2f. A video's may be a second off.", offset_s)
    return offset_s


def screen_scene(video: Video, offset_s: float, gaze: Gaze, screen_px: Size) -> Scene:
    """While there is gaze, and at a steady rate: a recorder may skip frames of a still screen."""
    first_s, last_s = gaze.starts_s[0] + offset_s, gaze.ends_s[-1] + offset_s
    number, shown, end_s = math.ceil(max(first_s, 0) * RATE_HZ - 1e-6), None, 0.0
    start = number

    def until(time_s: float) -> Scene:
        nonlocal number
        count = math.ceil(min(time_s, last_s) * RATE_HZ - 0.05) - number
        if shown and count > 0:
            image = shown.whole(MOST_PX)
            for repeat in range(count):
                yield number / RATE_HZ - offset_s, image if repeat == count - 1 else image.copy()
                number += 1

    for frame in video:
        assert frame.picture and frame.time_s is not None
        if not same_shape(frame.picture.size_px, screen_px, SHAPE_WITHIN):
            raise GazelineError(
                "{} is {}x{}, another shape than the screen's {}x{}. Record the whole "
                "screen.".format(video.path, *frame.picture.size_px, *screen_px)
            )
        yield from until(frame.time_s)
        shown, end_s = frame.picture, frame.time_s + 1 / min(video.rate_hz, RATE_HZ)
        if frame.time_s > last_s:
            break
    yield from until(end_s)
    if number == start:
        raise GazelineError(
            f"The gaze falls from {first_s:.1f} to {last_s:.1f} s of {video.path}, which does not "
            "cover that time. Give --offset-s."
        )


def trials_scene(trials: Sequence[Trial], stimuli: Stimuli, gaze: Gaze, screen_px: Size) -> Scene:
    """One after another, without the time between them."""
    width, height = (round(side * min(1, MOST_PX / max(screen_px))) for side in screen_px)
    for trial in (trial for trial in trials if not trial.fault):
        image: Image = np.full((height, width, 3), BLANK_BGR, np.uint8)
        if picture := stimuli.picture_of(trial.stimulus, screen_px):
            image = cv2.resize(picture.whole(MOST_PX), (width, height))
        if trial.name != WHOLE:
            draw_label(image, f"trial {trial.name}", (0, 0))
        start_s, end_s = max(trial.start_s, gaze.starts_s[0]), min(trial.end_s, gaze.ends_s[-1])
        for number in range(round((end_s - start_s) * RATE_HZ)):
            yield start_s + number / RATE_HZ, image.copy()


def draw_gaze(image: Image, gaze: Gaze, time_s: float, screen_px: Size) -> None:
    """The last fixations as rings that grow with their length, and the sample as a dot."""
    scale, unit = np.divide(image.shape[1::-1], screen_px), max(image.shape) / 640
    stroke = max(1, round(unit))

    def at(point: np.ndarray) -> list[int]:
        return (point * scale).clip(-1e5, 1e5).round().astype(int).tolist()

    first = np.searchsorted(gaze.fixations[:, END], time_s - TRAIL_S)
    trail = gaze.fixations[first : np.searchsorted(gaze.fixations[:, START], time_s, "right")]
    places = [at(fixation[X:]) for fixation in trail]
    if places:
        cv2.polylines(image, [np.array(places)], False, FIXATION_BGR, stroke, cv2.LINE_AA)
    for place, (start_s, end_s) in zip(places, trail[:, :X], strict=True):
        radius = round(unit * min(7 + 14 * math.sqrt(min(end_s, time_s) - start_s), 35))
        cv2.circle(image, place, radius, FIXATION_BGR, stroke, cv2.LINE_AA)
    sample = np.searchsorted(gaze.starts_s, time_s + 1e-4) - 1
    if sample >= 0 and time_s < gaze.ends_s[sample] and np.isfinite(gaze.points[sample, 0]):
        for colour, radius in ((RIM_BGR, round(5.5 * unit)), (GAZE_BGR, round(4 * unit))):
            cv2.circle(image, at(gaze.points[sample]), radius, colour, -1, cv2.LINE_AA)


def write_replay(
    path: Path, scene: Scene, gaze: Gaze, screen_px: Size, progress: Callable[[int, None], None]
) -> None:
    count = 0
    with replacing(path) as draft, closing(VideoWriter(draft, RATE_HZ, path.suffix)) as writer:
        for count, (time_s, image) in enumerate(scene, 1):
            draw_gaze(image, gaze, time_s, screen_px)
            writer.write(image, (count - 1) / RATE_HZ)
            progress(count, None)
        if not count:
            raise GazelineError("No trial lies within the recording.")
