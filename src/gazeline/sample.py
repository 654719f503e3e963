"""What the tracker gives for one frame."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "no_face", "eyes_closed", "eyes_hidden", "unreadable"]
Pair = tuple[float, float]
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Eye:
    centre_mm: Triple
    openness: float
    """From 0, closed, to 1, wide open."""
    gaze_rad: Pair | None
    """Pitch and yaw in the camera frame; None if the eye is closed, hidden or not wanted."""


@dataclass(frozen=True)
class Sample:
    """One frame's result, in the camera frame. What is unknown is None."""

    frame: int
    time_s: float | None
    file: str | None
    status: Status
    gaze_rad: Pair | None = None
    direction: Triple | None = None
    origin_mm: Triple | None = None
    screen_px: Pair | None = None
    head_rad: Triple | None = None
    """Pitch, yaw and roll."""
    confidence: float = 0.0
    left: Eye | None = None
    right: Eye | None = None
    person: int | None = None
    """0 is the user: whoever calibrated or, with no profile, whoever came first."""
    lids_moving: bool = False
    """With `eyes_closed`: the edge of a blink. With `ok`: the lids have just begun to fall, and
    until the next frames tell a look downward from a blink, nothing should act on the gaze."""
