"""The looks that a list names, found in its pictures or its video."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.personal import timing
from gazeline.personal.looks import Glimpse, Look, spread, steadiest
from gazeline.personal.plausibility import fault_of, is_in_a_corner, is_mirrored
from gazeline.personal.profile import MAX_LOOKS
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


@dataclass(frozen=True)
class Listing:
    looks: Path
    video: Path | None = None
    offset_s: float = 0.0
    """How much later the video has things happen than the list, as far as that is known."""


@dataclass(kw_only=True)
class Gathered:
    named: dict[Look, str] = field(default_factory=dict)
    """Each look, with a name to report it by."""
    set_aside: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    """What was found wrong with the source, and allowed for."""
    spans_s: dict[Look, tuple[float, float]] = field(default_factory=dict)
    """In a video, when the eyes were on each target."""
    lag_s: float | None = None
    offset_s: float = 0.0


def looks_in_stills(
    tracker: Tracker, listed: Sequence[Listed], progress: Progress, reach: float, most: int
) -> Gathered:
    found = Gathered()
    fixations = [list(rows) for _, rows in groupby(listed, lambda row: row.target_mm.tobytes())]
    fixations = spread(fixations, most)
    for done, rows in enumerate(fixations, 1):
        glimpses = []
        for path in spread([row.file for row in rows if row.file], MAX_FRAMES_A_LOOK):
            tick = tracker.observe(read_picture(path))
            if seen := tick.glimpse():
                glimpses.append(seen)
            else:
                found.set_aside.append(f"{path.name}: {REASONS[tick.sample.status]}")
        if glimpses:
            found.named[Look(steadiest(glimpses, max(reach, 1.5)), rows[0].target_mm)] = path.name
        progress(done, len(fixations))
    return found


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
        if end_s < listed[0].time_s - timing.MAX_OFFSET_S:
            continue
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
    tracker: Tracker,
    video: Path,
    listed: Sequence[Listed],
    progress: Progress,
    reach: float,
    most: int,
) -> Gathered:
    """One pass finds which frames to keep and a second takes them, so memory stays flat."""
    trace = trace_of(tracker, video, listed, progress)
    listed_s = np.array([row.time_s for row in listed])
    listed_mm = np.array([row.target_mm for row in listed])
    aligned = timing.align(trace, listed_s, listed_mm, np.array([row.end_s for row in listed]))
    targets_mm = aligned.targets_mm
    chosen = timing.frames_of_looks(trace, targets_mm, reach, most)
    wanted = {float(trace.times_s[frame]): frame for frames in chosen for frame in frames}
    glimpses: dict[int, Glimpse] = {}
    for frame in open_source(video):
        if frame.time_s in wanted:
            if seen := tracker.observe(frame.picture, frame.time_s).glimpse():
                glimpses[wanted[frame.time_s]] = seen
            del wanted[frame.time_s]
        if not wanted:
            break
    found = Gathered(lag_s=aligned.lag_s, offset_s=aligned.offset_s)
    for frames, run in zip(chosen, spread(timing.into_looks(targets_mm), most), strict=True):
        if kept := [frame for frame in frames if frame in glimpses]:
            look = timing.look_of(kept, glimpses, targets_mm)
            found.named[look] = f"the look at {trace.times_s[kept[0]]:.1f} s"
            found.spans_s[look] = float(trace.times_s[run[0]]), float(trace.times_s[run[-1]])
    seen_mm = targets_mm[np.isfinite(targets_mm[:, 0])]
    found.set_aside = [
        f"the target at {listed_s[run[0]]:.1f} s: no face, or closed eyes"
        for run in spread(timing.into_looks(listed_mm), MAX_LOOKS)
        if np.linalg.norm(seen_mm - listed_mm[run[0]], axis=1).min(initial=np.inf)
        > timing.LOOK_APART_MM
    ]
    return found


def gather(
    tracker: Tracker, listing: Listing, progress: Progress, reach: float = 1, most: int = MAX_LOOKS
) -> Gathered:
    """Of the largest face. A look keeps the frames within `reach` medians of its middle."""
    listed = read_looks(listing.looks, tracker.screen, with_video=listing.video is not None)
    with tracker.calibrating(meet_anew=True):
        if listing.video is None:
            return looks_in_stills(tracker, listed, progress, reach, most)
        late_s = listing.offset_s
        listed = [replace(x, time_s=x.time_s + late_s, end_s=x.end_s + late_s) for x in listed]
        found = looks_in_video(tracker, listing.video, listed, progress, reach, most)
    is_news, found.offset_s = bool(found.offset_s), found.offset_s + late_s
    if is_news:
        how = f"{abs(found.offset_s):.1f} s {'late' if found.offset_s > 0 else 'early'}"
        found.corrected.append(f"The video is about {how} against the list. That was allowed for.")
    return found


def gather_plausibly(
    tracker: Tracker, listing: Listing, progress: Progress, may_mirror: bool, most: int = MAX_LOOKS
) -> Gathered:
    """Looks to learn from. If they show a mirror image, the tracker is set to that."""
    found = gather(tracker, listing, progress, most=most)
    if may_mirror and is_mirrored(list(found.named)):
        tracker.mirrored = True
        found = gather(tracker, listing, progress, most=most)
        found.corrected.insert(0, "The source is a mirror image. That was allowed for.")
    if fault := fault_of(list(found.named), tracker.screen):
        raise GazelineError(fault)
    if is_in_a_corner(list(found.named), tracker.screen):
        log.warning("Every target is towards the top left. Are they in physical pixels?")
    return found
