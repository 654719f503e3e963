"""In a file the next frames are at hand, so a blink can be marked from its very first frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from gazeline.lids.blinks import COVER_MOVES_S, DRAGGED_RAD
from gazeline.sample import Eye, Sample, Status

T = TypeVar("T")
CLOSING_AT_THE_END = 0.2
"""Lids that have fallen by this share when a file ends are taken for a blink."""


def without_gaze(eye: Eye | None) -> Eye | None:
    return eye and replace(eye, gaze_rad=None)


def judged(sample: Sample, status: Status) -> Sample:
    """A suspect frame, given the status that came next."""
    if status not in ("eyes_closed", "eyes_hidden"):
        return replace(sample, lids_moving=False)
    return replace(
        sample,
        status=status,
        lids_moving=status == "eyes_closed",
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


def is_closing(first: Sample, last: Sample) -> bool:
    start, end = (sum(eye.openness for eye in (s.left, s.right) if eye) for s in (first, last))
    return end < (1 - CLOSING_AT_THE_END) * start


def with_first_frames(pairs: Iterable[tuple[T, Sample]]) -> Iterator[tuple[T, Sample]]:
    """Holds the frames of falling lids until they turn out to be a blink's or a look's."""
    held: list[tuple[T, Sample]] = []
    before = None
    for frame, sample in pairs:
        if is_suspect(sample, before):
            held.append((frame, sample))
        else:
            yield from ((earlier, judged(own, sample.status)) for earlier, own in held)
            held.clear()
            yield frame, sample
        before = sample
    ending: Status = "eyes_closed" if held and is_closing(held[0][1], held[-1][1]) else "ok"
    yield from ((frame, judged(sample, ending)) for frame, sample in held)


def with_arriving_covers(pairs: Iterable[tuple[T, Sample]]) -> Iterator[tuple[T, Sample]]:
    """Eyes that seem to close just before they are hidden were being covered."""
    held: deque[tuple[T, Sample]] = deque()
    for frame, sample in pairs:
        if sample.status == "eyes_closed" and sample.time_s is not None:
            while held and not 0 < sample.time_s - (held[0][1].time_s or 0) < COVER_MOVES_S:
                yield held.popleft()
            held.append((frame, sample))
            continue
        for earlier, own in held:
            yield earlier, judged(own, sample.status) if sample.status == "eyes_hidden" else own
        held.clear()
        yield frame, sample
    yield from held


def with_whole_blinks(pairs: Iterable[tuple[T, Sample]]) -> Iterator[tuple[T, Sample]]:
    """A damaged file still gives every frame before the damage, and then its error."""
    errors = []

    def until_error() -> Iterator[tuple[T, Sample]]:
        try:
            yield from pairs
        except Exception as error:
            errors.append(error)

    yield from with_arriving_covers(with_first_frames(until_error()))
    if errors:
        raise errors[0]
