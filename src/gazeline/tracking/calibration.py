"""`gazeline.calibrate` and its check: from pictures or a video, and a list of the targets."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec.structs import replace as changed

from gazeline.core.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.model.runtime import Model
from gazeline.personal.accuracy import CHECK_REACH, Accuracy, accuracy_of
from gazeline.personal.fitting import choose_method
from gazeline.personal.looks import Look
from gazeline.personal.plausibility import fault_of
from gazeline.personal.profile import Profile
from gazeline.personal.quality import USELESS_DEG
from gazeline.personal.storage import FromVideo
from gazeline.tracking.listed_looks import Gathered, Listing, Progress, gather, gather_plausibly
from gazeline.tracking.tracker import Tracker

log = logging.getLogger(__name__)


def calibrate(
    looks: str | Path,
    video: str | Path | None = None,
    *,
    setup: Setup | str | Path | None = None,
    model: Model | str | Path | None = None,
    method: str | None = None,
    mirrored: bool | None = None,
    rotate: int | None = None,
    offset_s: float = 0.0,
    progress: Progress = lambda done, total: None,
) -> Profile:
    """Fits a profile to a looks.csv. Its `quality` says how good it is; `save` keeps it.

    Unless `mirrored` is given, the looks show whether the source is a mirror image. They also
    show if the video has things happen later than the list, by other than `offset_s`.
    """
    tracker = Tracker(setup, None, model, mirrored, rotate=rotate)
    choose_method(method, tracker.reader)
    listing = Listing(Path(looks), Path(video) if video else None, offset_s)
    found = gather_plausibly(tracker, listing, progress, may_mirror=mirrored is None)
    made = tracker.profile_from(found.named, method, set_aside=found.set_aside, lag_s=found.lag_s)
    from_video = None
    if listing.video:
        times_s = [(start_s + end_s) / 2 for start_s, end_s in found.spans_s.values()]
        from_video = FromVideo(listing.video.stat().st_size, found.offset_s, times_s)
    quality = changed(made.quality, corrected=found.corrected)
    return replace(made, quality=quality, from_video=from_video)


def was_calibrated_on(look: Look, found: Gathered, profile: Profile, is_its_video: bool) -> bool:
    if is_its_video and profile.from_video:
        start_s, end_s = found.spans_s[look]
        return any(start_s <= time_s <= end_s for time_s in profile.from_video.times_s)
    known = (seen.regions for own in profile.looks for seen in own.glimpses)
    return any(np.array_equal(old, new.regions) for old in known for new in look.glimpses)


def check(
    tracker: Tracker, listing: Listing, progress: Progress = lambda done, total: None
) -> Accuracy:
    """Of the tracker's profile. Looks that it was made from are left out."""
    profile, correction = tracker.profile, tracker.correction
    if profile is None or correction is None:
        raise GazelineError("There is no profile to check. Name one with --profile.")
    made, video = profile.from_video, listing.video
    is_its_video = bool(made and video and video.is_file() and video.stat().st_size == made.size)
    if made and is_its_video and not listing.offset_s:
        listing = replace(listing, offset_s=made.offset_s)
    found = gather(tracker, listing, progress, reach=CHECK_REACH)
    for note in [*found.corrected, *(f"Set aside: {reason}" for reason in found.set_aside[:12])]:
        log.warning("%s", note)
    if not found.named:
        raise GazelineError(f"None of the looks of {listing.looks} can be used.")
    fresh = [
        look for look in found.named if not was_calibrated_on(look, found, profile, is_its_video)
    ]
    if not fresh:
        raise GazelineError(
            f"The profile was made from the looks of {listing.looks}. A check needs others."
        )
    if used := len(found.named) - len(fresh):
        log.warning("Left out %d looks that the profile was made from.", used)
    profile.check_frames(fresh[0].glimpses[0].frame_px)
    accuracy = accuracy_of(correction, tracker.screen, fresh)
    if accuracy.accuracy_deg > USELESS_DEG:
        usual = "Check that the list's pixels and clock, and --mirrored, are as in the calibration."
        log.warning("%s", fault_of(fresh, tracker.screen) or f"That is no fit at all. {usual}")
    return accuracy
