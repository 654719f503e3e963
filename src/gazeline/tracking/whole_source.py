"""`gazeline.track`: a source's frames, through a tracker."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2

from gazeline.core.picture import Size
from gazeline.face.track import Face
from gazeline.geometry.setup import Setup
from gazeline.model.runtime import Model
from gazeline.sources.frame import Frame
from gazeline.sources.open import Source, SourceName, open_source
from gazeline.tracking.look_ahead import with_whole_blinks
from gazeline.tracking.pacing import early
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Profiles, Tracker, Whom

MAX_BATCH, BATCH_PIXELS = 8, 8_000_000
Frames = Generator[tuple[Frame, Sequence[Sample]], None, None]


def cores_to_use(threads: int | None) -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return threads or min(available or 1, 4)


def camera_size(tracker: Tracker) -> Size | None:
    """The size to ask of a camera: the one that the profile or the setup is for."""
    size_px = tracker.profile.frame_px if tracker.profile else tracker.setup.camera.size_px
    return (size_px[1], size_px[0]) if size_px and tracker.rotate % 180 else size_px


def batch_size(source: Source, parallel: bool) -> int:
    """A stage that does several frames in a row finds its code and weights still in the cache."""
    if source.size_px is None:
        return 1
    size = min(MAX_BATCH, BATCH_PIXELS // (source.size_px[0] * source.size_px[1] or 1))
    return max(1, size // 2 if parallel else size)  # threads keep twice as many batches alive


def run(tracker: Tracker, source: Source, threads: int, zero_s: float = 0.0) -> Frames:
    """Every frame with its samples. A camera's come at once; a file's wait for a blink to show.

    The samples' clock starts at a camera's first frame, or at `zero_s` of a video.
    """
    with closing(frame_by_frame(tracker, source, threads, zero_s)) as frames:
        if source.camera:
            yield from frames
        else:
            yield from with_whole_blinks(frames)


def frame_by_frame(tracker: Tracker, source: Source, threads: int, zero_s: float) -> Frames:
    """On a file, other threads decode and find the faces meanwhile."""
    cv2.setNumThreads(1)  # patches are too small to share out
    parallel = threads > 1 and not source.camera
    size = batch_size(source, parallel)
    start_s = None if source.camera else zero_s

    def locate(frame: Frame) -> tuple[Frame, list[Face]]:
        return frame, tracker.locate(frame.picture, frame.time_s)

    with (
        early(source, size, parallel) as frames,
        early(map(locate, frames), size, parallel) as located,
    ):
        for frame, faces in located:
            start_s = frame.time_s if start_s is None else start_s
            time_s = None if frame.time_s is None else frame.time_s - (start_s or 0)
            yield frame, tracker.estimate(frame.picture, faces, time_s, frame.file).samples


def track(
    source: SourceName,
    *,
    setup: Setup | str | Path | None = None,
    profile: Profiles = None,
    model: Model | str | Path | None = None,
    mirrored: bool | None = None,
    threads: int | None = None,
    people: Whom = "user",
    rotate: int | None = None,
) -> Iterator[Sample]:
    """A sample for every frame of a camera (by its number), a video, a picture or a folder.

    With `people="all"`, a sample for every face in every frame. The rest is as for `Tracker`.

    >>> from gazeline.cli.demo import portrait
    >>> [(sample.status, sample.person) for sample in track(portrait())]
    [('ok', 0)]
    """
    tracker = Tracker(setup, profile, model, mirrored, people=people, rotate=rotate)
    cores = cores_to_use(threads)
    opened = open_source(source, camera_size(tracker), cores)
    return (sample for _, samples in run(tracker, opened, cores) for sample in samples)
