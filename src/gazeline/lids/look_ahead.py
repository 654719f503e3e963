"""In a file the next frames are at hand, so a blink can be marked from its very first frame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from gazeline.lids.blinks import DRAGGED_RAD
from gazeline.sample import Eye, Sample, Status

T = TypeVar("T")


def without_gaze(eye: Eye | None) -> Eye | None:
    return eye and replace(eye, gaze_rad=None)


def judged(sample: Sample, status: Status) -> Sample:
    """A suspect frame, given the status that came next."""
    if status not in ("eyes_closed", "eyes_hidden"):
        return replace(sample, lids_moving=False)
    return replace(
        sample,
        status=status,
        lids_moving=True,
        gaze_rad=None,
        direction=None,
        screen_px=None,
        confidence=0.0,
        left=without_gaze(sample.left),
        right=without_gaze(sample.right),
    )


def is_suspect(sample: Sample, before: Sample | None) -> bool:
    """Whether this frame would be part of a blink, if one followed."""
    if sample.gaze_rad is None or sample.time_s is None:
        return False
    if sample.lids_moving or before is None:
        return sample.lids_moving
    # A lone frame between two blinks never had the lids fully up.
    return before.gaze_rad is None or before.gaze_rad[0] - sample.gaze_rad[0] > DRAGGED_RAD


def with_whole_blinks(pairs: Iterable[tuple[T, Sample]]) -> Iterator[tuple[T, Sample]]:
    """Holds the frames of falling lids until they turn out to be a blink's or a look's."""
    held: list[tuple[T, Sample]] = []
    before = None
    try:
        for frame, sample in pairs:
            if is_suspect(sample, before):
                held.append((frame, sample))
            else:
                yield from ((earlier, judged(own, sample.status)) for earlier, own in held)
                held.clear()
                yield frame, sample
            before = sample
    except Exception:
        yield from held  # a damaged file still gives every frame before the damage
        raise
    yield from held
