"""`gazeline.track`: a source's frames, through a tracker."""

import os
import queue
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import cv2

from gazeline.geometry.setup import Setup
from gazeline.model.runtime import Model
from gazeline.personal.profile import Profile
from gazeline.picture import Size
from gazeline.sample import Sample
from gazeline.sources.frame import Frame
from gazeline.sources.open import Source, SourceName, open_source
from gazeline.tracker import Sighting, Tracker

T = TypeVar("T")
AHEAD = 4


def cores_to_use(threads: int | None) -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return threads or min(available or 1, 4)


def camera_size(tracker: Tracker) -> Size | None:
    """The size to ask of a camera: the one that the profile or the setup is for."""
    return tracker.profile.frame_px if tracker.profile else tracker.setup.camera.size_px


def ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """The same items, made a few steps early on another thread."""
    ready: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(AHEAD)
    stop = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if stop.is_set():
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (got := ready.get()) is not None:
            if isinstance(got, BaseException):
                raise got
            yield got[0]
    finally:
        stop.set()
        while not ready.empty():
            ready.get()
        thread.join()


def run(
    tracker: Tracker, source: Source, threads: int
) -> Generator[tuple[Frame, Sample], None, None]:
    """Every frame with its sample. On a file, a second core finds the face meanwhile."""
    cv2.setNumThreads(1)  # patches are too small to share out

    def locate(frames: Iterable[Frame]) -> Generator[tuple[Frame, Sighting | None], None, None]:
        for frame in frames:
            yield frame, tracker.locate(frame.picture, frame.time_s) if frame.picture else None

    parallel = threads > 1 and not source.camera
    start_s = None if source.camera else 0.0
    with closing(ahead(locate(source)) if parallel else locate(source)) as located:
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
