"""`gazeline.track`: a source's frames, through a tracker."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import cv2

from gazeline.api.pacing import early
from gazeline.geometry.setup import Setup
from gazeline.lids.look_ahead import with_whole_blinks
from gazeline.model.runtime import Model
from gazeline.personal.profile import Profile
from gazeline.picture import Size
from gazeline.sample import Sample
from gazeline.sources.frame import Frame
from gazeline.sources.open import Source, SourceName, open_source
from gazeline.tracker import Sighting, Tracker

MAX_BATCH, BATCH_PIXELS = 8, 8_000_000


def cores_to_use(threads: int | None) -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return threads or min(available or 1, 4)


def camera_size(tracker: Tracker) -> Size | None:
    """The size to ask of a camera: the one that the profile or the setup is for."""
    return tracker.profile.frame_px if tracker.profile else tracker.setup.camera.size_px


def batch_size(source: Source, parallel: bool) -> int:
    """A stage that does several frames in a row finds its code and weights still in the cache."""
    if source.size_px is None:
        return 1
    size = min(MAX_BATCH, BATCH_PIXELS // (source.size_px[0] * source.size_px[1] or 1))
    return max(1, size // 2 if parallel else size)  # threads keep twice as many batches alive


def run(
    tracker: Tracker, source: Source, threads: int
) -> Generator[tuple[Frame, Sample], None, None]:
    """Every frame with its sample. A camera's come at once; a file's wait for a blink to show."""
    with closing(frame_by_frame(tracker, source, threads)) as pairs:
        yield from pairs if source.camera else with_whole_blinks(pairs)


def frame_by_frame(
    tracker: Tracker, source: Source, threads: int
) -> Generator[tuple[Frame, Sample], None, None]:
    """On a file, other threads decode and find the face meanwhile."""
    cv2.setNumThreads(1)  # patches are too small to share out
    parallel = threads > 1 and not source.camera
    size = batch_size(source, parallel)
    start_s = None if source.camera else 0.0

    def locate(frame: Frame) -> tuple[Frame, Sighting | None]:
        return frame, tracker.locate(frame.picture, frame.time_s) if frame.picture else None

    with (
        early(source, size, parallel) as frames,
        early(map(locate, frames), size, parallel) as located,
    ):
        for frame, seen in located:
            start_s = frame.time_s if start_s is None else start_s
            time_s = None if frame.time_s is None else frame.time_s - (start_s or 0)
            if frame.picture is None:
                yield frame, tracker.process(None, time_s, frame.file)
            else:
                yield frame, tracker.estimate(seen, time_s, frame.file)


def track(
    source: SourceName,
    *,
    setup: Setup | str | Path | None = None,
    profile: Profile | str | Path | None = None,
    model: Model | str | Path | None = None,
    mirrored: bool | None = None,
    threads: int | None = None,
) -> Iterator[Sample]:
    """A sample for every frame of a camera (by its number), a video, a picture or a folder."""
    tracker = Tracker(setup, profile, model, mirrored)
    cores = cores_to_use(threads)
    opened = open_source(source, camera_size(tracker), cores)
    return (sample for _, sample in run(tracker, opened, cores))
