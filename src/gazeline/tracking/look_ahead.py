"""In a file the next frames are at hand, so a blink can be marked from its very first frame."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from gazeline.tracking.blinks import COVER_MOVES_S, DRAGGED_RAD
from gazeline.tracking.sample import Sample, Status

T = TypeVar("T")
CLOSING_AT_THE_END = 0.2
"""Lids that have fallen by this share when a file ends are taken for a blink."""


@dataclass
class Slot:
    sample: Sample
    is_final: bool = False


def judged(sample: Sample, status: Status) -> Sample:
    """A suspect frame, given the status that came next."""
    if status not in ("eyes_closed", "eyes_hidden"):
        return replace(sample, lids_moving=False)
    return replace(sample.without_gaze(status), lids_moving=status == "eyes_closed")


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


class Hindsight:
    """One person's samples, for as long as they stay in view."""

    def __init__(self) -> None:
        self._before: Sample | None = None
        self._falling: list[Slot] = []
        """Held until they turn out to be a blink's or a look's."""
        self._closed: deque[Slot] = deque()
        """Held because eyes that seem to close just before they are hidden were being covered."""

    def add(self, slot: Slot) -> None:
        sample = slot.sample
        if is_suspect(sample, self._before):
            self._falling.append(slot)
        else:
            self._judge_falling(sample.status)
            self._watch_for_cover(slot)
        self._before = sample

    def finish(self, file_ends: bool) -> None:
        held = [slot.sample for slot in self._falling]
        is_blink = file_ends and held and is_closing(held[0], held[-1])
        self._judge_falling("eyes_closed" if is_blink else "ok")
        for slot in self._closed:
            slot.is_final = True

    def _judge_falling(self, next_status: Status) -> None:
        for slot in self._falling:
            slot.sample = judged(slot.sample, next_status)
            self._watch_for_cover(slot)
        self._falling.clear()

    def _watch_for_cover(self, slot: Slot) -> None:
        sample, held = slot.sample, self._closed
        if sample.status == "eyes_closed" and sample.time_s is not None:
            while held and not 0 < sample.time_s - (held[0].sample.time_s or 0) < COVER_MOVES_S:
                held.popleft().is_final = True
            held.append(slot)
            return
        for earlier in held:
            if sample.status == "eyes_hidden":
                earlier.sample = judged(earlier.sample, sample.status)
            earlier.is_final = True
        held.clear()
        slot.is_final = True


class LookAhead(Generic[T]):
    """Takes each frame with its samples, and gives them back in order once they are sure."""

    def __init__(self) -> None:
        self._people: dict[int | None, Hindsight] = {}
        self._frames: deque[tuple[T, list[Slot]]] = deque()

    def add(self, frame: T, samples: Sequence[Sample]) -> list[tuple[T, list[Sample]]]:
        for gone in self._people.keys() - {sample.person for sample in samples}:
            self._people.pop(gone).finish(file_ends=False)
        slots = [Slot(sample) for sample in samples]
        for slot in slots:
            self._people.setdefault(slot.sample.person, Hindsight()).add(slot)
        self._frames.append((frame, slots))
        return self._sure_frames()

    def finish(self) -> list[tuple[T, list[Sample]]]:
        for hindsight in self._people.values():
            hindsight.finish(file_ends=True)
        return self._sure_frames()

    def _sure_frames(self) -> list[tuple[T, list[Sample]]]:
        sure = []
        while self._frames and all(slot.is_final for slot in self._frames[0][1]):
            frame, slots = self._frames.popleft()
            sure.append((frame, [slot.sample for slot in slots]))
        return sure


def with_whole_blinks(
    frames: Iterable[tuple[T, Sequence[Sample]]],
) -> Iterator[tuple[T, list[Sample]]]:
    """A damaged file still gives every frame before the damage, and then its error."""
    look_ahead: LookAhead[T] = LookAhead()
    try:
        for frame, samples in frames:
            yield from look_ahead.add(frame, samples)
    except Exception:
        yield from look_ahead.finish()
        raise
    yield from look_ahead.finish()
