"""`gazeline.calibrate`: a profile from pictures or a video, and a list of where the eyes were."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from msgspec.structs import replace as changed

from gazeline.core.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.model.runtime import Model
from gazeline.personal import timing
from gazeline.personal.fitting import choose_method
from gazeline.personal.looks import Glimpse, Look, spread, steadiest
from gazeline.personal.plausibility import fault_of, is_in_a_corner, is_mirrored
from gazeline.personal.profile import MAX_LOOKS, Profile
from gazeline.sources.open import open_source
from gazeline.sources.stills import read_picture
from gazeline.tracking.looks_list import Listed, read_looks
from gazeline.tracking.tracker import Tracker

log = logging.getLogger(__name__)
Progress = Callable[[int, int | None], None]
REASONS = {
    "no_face": "no face",
    "eyes_closed": "the eyes are closed",
    "eyes_hidden": "the eyes are hidden",
}
MAX_FRAMES_A_LOOK = 15


def looks_in_stills(
    tracker: Tracker, listed: Sequence[Listed], progress: Progress
) -> tuple[dict[Look, str], list[str]]:
    named, set_aside = {}, []
    fixations = [list(rows) for _, rows in groupby(listed, lambda row: row.target_mm.tobytes())]
    fixations = spread(fixations, MAX_LOOKS)
    for done, rows in enumerate(fixations, 1):
        glimpses = []
        for path in spread([row.file for row in rows if row.file], MAX_FRAMES_A_LOOK):
            tick = tracker.observe(read_picture(path))
            if seen := tick.glimpse():
                glimpses.append(seen)
            else:
                set_aside.append(f"{path.name}: {REASONS[tick.sample.status]}")
        if glimpses:
            named[Look(steadiest(glimpses), rows[0].target_mm)] = path.name
        progress(done, len(fixations))
    return named, set_aside


def trace_of(
    tracker: Tracker, video: Path, listed: Sequence[Listed], progress: Progress
) -> timing.Trace:
    source, end_s = open_source(video), 0.0
    last_s = np.fmax(listed[-1].time_s, listed[-1].end_s)
    rows: list[tuple[float, ...]] = []
    for done, frame in enumerate(source, 1):
        if frame.time_s is None:
            raise GazelineError(f"{video} is not a video.")
        end_s = frame.time_s
        if end_s > last_s + timing.LONGEST_HOLD_S + timing.MAX_OFFSET_S:
            break
        sample = tracker.process(frame.picture, frame.time_s)
        if sample.gaze_rad and sample.origin_mm and not sample.lids_moving:
            rows.append((frame.time_s, *sample.origin_mm, *sample.gaze_rad))
        progress(done, source.count)
    if listed[-1].time_s > end_s + timing.MAX_OFFSET_S:
        raise GazelineError(
            f"The list runs to {listed[-1].time_s:g} s, but {video} ends at {end_s:.1f} s. Are "
            "its times seconds from the video's start?"
        )
    if not rows:
        raise GazelineError(f"No face with open eyes was found in {video}.")
    values = np.array(rows)
    return timing.Trace(values[:, 0], values[:, 1:4], values[:, 4:])


def looks_in_video(
    tracker: Tracker, video: Path, listed: Sequence[Listed], progress: Progress
) -> tuple[dict[Look, str], list[str], timing.Alignment]:
    """One pass finds which frames to keep and a second takes them, so memory stays flat."""
    trace = trace_of(tracker, video, listed, progress)
    listed_s = np.array([row.time_s for row in listed])
    listed_mm = np.array([row.target_mm for row in listed])
    aligned = timing.align(trace, listed_s, listed_mm, np.array([row.end_s for row in listed]))
    targets_mm = aligned.targets_mm
    chosen = timing.frames_of_looks(trace, targets_mm)
    wanted = {float(trace.times_s[frame]): frame for frames in chosen for frame in frames}
    glimpses: dict[int, Glimpse] = {}
    for frame in open_source(video):
        if frame.time_s in wanted:
            if seen := tracker.observe(frame.picture, frame.time_s).glimpse():
                glimpses[wanted[frame.time_s]] = seen
            del wanted[frame.time_s]
        if not wanted:
            break
    named = {}
    for frames in chosen:
        if kept := [frame for frame in frames if frame in glimpses]:
            look = timing.look_of(kept, glimpses, targets_mm)
            named[look] = f"the look at {trace.times_s[kept[0]]:.1f} s"
    seen_mm = targets_mm[np.isfinite(targets_mm[:, 0])]
    set_aside = [
        f"the target at {listed_s[run[0]]:.1f} s: no face, or closed eyes"
        for run in spread(timing.into_looks(listed_mm), MAX_LOOKS)
        if np.linalg.norm(seen_mm - listed_mm[run[0]], axis=1).min(initial=np.inf)
        > timing.LOOK_APART_MM
    ]
    return named, set_aside, aligned


def calibrate(
    looks: str | Path,
    video: str | Path | None = None,
    *,
    setup: Setup | str | Path | None = None,
    model: Model | str | Path | None = None,
    method: str | None = None,
    mirrored: bool | None = None,
    rotate: int | None = None,
    progress: Progress = lambda done, total: None,
) -> Profile:
    """Fits a profile to a looks.csv. Its `quality` says how good it is; `save` keeps it.

    Unless `mirrored` is given, the looks show whether the source is a mirror image.
    """
    tracker = Tracker(setup, None, model, mirrored, rotate=rotate)
    choose_method(method, tracker.reader)
    listed = read_looks(Path(looks), tracker.screen, with_video=video is not None)

    def gather() -> tuple[dict[Look, str], list[str], timing.Alignment | None]:
        with tracker.calibrating(meet_anew=True):
            if video is None:
                return *looks_in_stills(tracker, listed, progress), None
            return looks_in_video(tracker, Path(video), listed, progress)

    named, set_aside, aligned = gather()
    corrected = []
    if mirrored is None and is_mirrored(list(named)):
        tracker.mirrored = True
        named, set_aside, aligned = gather()
        corrected.append("The source is a mirror image. The profile allows for that.")
    if fault := fault_of(list(named), tracker.screen):
        raise GazelineError(fault)
    if is_in_a_corner(list(named), tracker.screen):
        log.warning("Every target is towards the top left. Are they in physical pixels?")
    if aligned and aligned.offset_s:
        how = f"{abs(aligned.offset_s):.1f} s {'late' if aligned.offset_s > 0 else 'early'}"
        corrected.append(f"The video is about {how} against the list. That was allowed for.")
    lag_s = aligned.lag_s if aligned else None
    made = tracker.profile_from(named, method, set_aside=set_aside, lag_s=lag_s)
    return replace(made, quality=changed(made.quality, corrected=corrected))
