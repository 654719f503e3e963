"""Tracks one source into a CSV and an overlay."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from gazeline.api.tracking import camera_size, cores_to_use, run
from gazeline.geometry.scene import Scene
from gazeline.geometry.setup import Setup
from gazeline.movements import attention
from gazeline.outputs.gaze_csv import GazeWriter
from gazeline.outputs.overlay import Overlay, annotate, check_overlay
from gazeline.outputs.recording import Provenance, recording_to
from gazeline.sources.open import open_source
from gazeline.tracker import Tracker


@dataclass(frozen=True)
class Job:
    source: str
    output: Path | None = None
    """None for standard output."""
    overlay: Path | None = None
    setup: Setup = field(default_factory=Setup)
    profile: Path | None = None
    model: str | None = None
    mirrored: bool | None = None
    scene: Scene | None = None
    threads: int | None = None
    source_key: str | None = None
    job_key: str | None = None


def do(job: Job, progress: Callable[[int, int | None], None] | None = None) -> tuple[int, int]:
    """Returns how many frames there were, and how many have a gaze."""
    tracker = Tracker(job.setup, job.profile, job.model, job.mirrored)
    cores = cores_to_use(job.threads)
    source = open_source(job.source, camera_size(tracker), cores)
    if job.overlay:
        check_overlay(job.overlay, source.count)
    watcher = job.scene and attention.Attention(job.scene)
    columns = attention.COLUMNS if watcher else []
    frames = answered = 0
    with ExitStack() as stack:
        results = stack.enter_context(closing(run(tracker, source, cores)))
        first = next(results)  # Nothing is overwritten until the input has proved usable.
        if job.output:
            known = replace(
                Provenance.of(tracker, job.source), source_key=job.source_key, job_key=job.job_key
            )
            writer = stack.enter_context(recording_to(job.output, known, columns))
        else:
            writer = GazeWriter(sys.stdout, columns)
        overlay = job.overlay and stack.enter_context(closing(Overlay(job.overlay, source.rate_hz)))
        for frame, sample in chain([first], results):
            writer.write(
                sample, *(watcher.update(sample, tracker.profile).cells() if watcher else ())
            )
            if overlay and frame.picture:
                picture = frame.picture.mirrored() if tracker.mirrored else frame.picture
                overlay.write(
                    annotate(picture, sample, tracker.setup.camera_for(picture.size_px)), sample
                )
            frames, answered = frames + 1, answered + (sample.status == "ok")
            if progress:
                progress(frames, source.count)
    return frames, answered
