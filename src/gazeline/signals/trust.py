"""The one rule for whose gaze counts: for the pointer, and every outlet, export and report."""

from enum import Enum

from gazeline.face.track import USER
from gazeline.tracking.sample import Sample

LEAST_CONFIDENCE = 0.3


class Doubt(Enum):
    """Each value completes "frames with ..."."""

    FROZEN = "a frozen picture"
    NO_FACE = "no face"
    STRANGER = "another person's face"
    HIDDEN = "hidden eyes"
    CLOSED = "closed eyes"
    LIDS_FALLING = "falling lids"
    UNCLEAR = "unclear eyes"


OF_A_GAZE = (Doubt.FROZEN, Doubt.STRANGER, Doubt.UNCLEAR)
"""These set aside what looks like good data, so their counts are reported."""


def doubt_about(sample: Sample, person: int = USER, is_frozen: bool = False) -> Doubt | None:
    """Why the sample's gaze must not count as this person's; None if it does.

    >>> doubt_about(Sample(frame=0, time_s=0.0, status="ok", person=1, confidence=0.9))
    <Doubt.STRANGER: "another person's face">
    """
    if is_frozen:
        return Doubt.FROZEN
    if sample.status in ("no_face", "unreadable"):
        return Doubt.NO_FACE
    if (sample.person or USER) != person:
        return Doubt.STRANGER
    if sample.status == "eyes_hidden":
        return Doubt.HIDDEN
    if sample.status == "eyes_closed":
        return Doubt.CLOSED
    if sample.confidence < LEAST_CONFIDENCE:
        return Doubt.UNCLEAR
    return Doubt.LIDS_FALLING if sample.lids_moving else None


def believed(sample: Sample, doubt: Doubt | None) -> Sample:
    """The sample, without what the doubt puts in question."""
    if doubt in (Doubt.FROZEN, Doubt.STRANGER):
        return sample.without_face()
    if doubt in (Doubt.UNCLEAR, Doubt.LIDS_FALLING):
        return sample.without_gaze("eyes_hidden")
    return sample


def left_out_text(counts: dict[Doubt | None, int]) -> str:
    """A sentence on the frames that were set aside; empty if there were none."""
    parts = [f"{counts[doubt]:,} with {doubt.value}" for doubt in OF_A_GAZE if counts.get(doubt)]
    if not parts:
        return ""
    return f"Of {sum(counts.values()):,} frames, these were left out: {', '.join(parts)}."
