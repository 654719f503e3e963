"""Tracks one source into a CSV and an overlay."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from gazeline.geometry.scene import Scene, SceneFile
from gazeline.geometry.setup import Setup
from gazeline.movements.attention import Attended, Attention
from gazeline.recording.gaze_csv import GazeWriter
from gazeline.recording.online import OnlineSession, calibrated
from gazeline.recording.overlay import Overlay, annotate, check_overlay
from gazeline.recording.provenance import Measured, Provenance, recording_to, wall_clock
from gazeline.sources.open import camera_named, open_source
from gazeline.tracking.calibration import check
from gazeline.tracking.listed_looks import Listing
from gazeline.tracking.tracker import Tracker, Whom
from gazeline.tracking.whole_source import camera_size, cores_to_use, run


@dataclass(frozen=True, kw_only=True)
class Job:
    source: str
    output: Path | None = None
    """None for standard output."""
    overlay: Path | None = None
    setup: Setup = field(default_factory=Setup)
    profiles: tuple[Path, ...] = ()
    people: Whom = "user"
    model: str | None = None
    mirrored: bool | None = None
    rotate: int | None = None
    scene: Scene | SceneFile | None = None
    session: OnlineSession | None = None
    """It is calibrated and checked first, and its rows are on its list's clock."""
    threads: int | None = None
    source_key: str | None = None
    job_key: str | None = None


def prepared(job: Job) -> tuple[Tracker, Provenance]:
    tracker = Tracker(
        job.setup, job.profiles, job.model, job.mirrored, people=job.people, rotate=job.rotate
    )
    facts: dict[str, object] = {"source_key": job.source_key, "job_key": job.job_key}
    if job.session:
        profile = calibrated(job.session, tracker, job.mirrored)
        assert profile.from_video
        facts["offset_s"] = profile.from_video.offset_s
        if job.session.checks:
            fresh = Listing(job.session.checks, job.session.listing.video)
            accuracy = check(Tracker(profile=profile, model=tracker.model), fresh)
            facts["measured"] = [Measured.by_check(0, accuracy)]
        tracker = Tracker(profile=profile, model=tracker.model, people=job.people)
    return tracker, replace(Provenance.of(tracker, job.source), **facts)


def do(job: Job, progress: Callable[[int, int | None], None] | None = None) -> tuple[int, int]:
    """Returns how many frames there were, and how many have a gaze."""
    tracker, known = prepared(job)
    cores = cores_to_use(job.threads)
    if (camera := camera_named(job.source)) and tracker.profile:
        tracker.profile.check_camera(camera)
    source = open_source(job.source, camera_size(tracker), cores)
    if job.overlay:
        check_overlay(job.overlay, source.count)
    attention = Attention(job.scene, people=job.people) if job.scene else None
    frames = answered = 0
    with ExitStack() as stack:
        results = stack.enter_context(closing(run(tracker, source, cores, known.offset_s)))
        first = next(results)  # Nothing is overwritten until the input has proved usable.
        if job.output:
            if source.camera:
                known = replace(known, started=wall_clock(first[0].time_s or 0))
            writer = stack.enter_context(recording_to(job.output, known, bool(attention)))
        else:
            writer = GazeWriter(sys.stdout, has_scene=bool(attention))
        overlay = job.overlay and stack.enter_context(closing(Overlay(job.overlay, source.rate_hz)))
        if source.camera:  # Ctrl-C is how a camera's recording ends, so it is then whole
            stack.enter_context(suppress(KeyboardInterrupt))
        for frame, samples in chain([first], results):
            attended = (
                attention.of_each(samples, tracker) if attention else [Attended()] * len(samples)
            )
            for sample, own in zip(samples, attended, strict=True):
                writer.write(sample, attended=own)
            if overlay and frame.picture:
                overlay.write(annotate(tracker, frame.picture, samples, attended), samples[0])
            frames += 1
            answered += any(sample.status == "ok" for sample in samples)
            if progress:
                progress(frames, source.count)
    return frames, answered
