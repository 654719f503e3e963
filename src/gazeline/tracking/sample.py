"""What the tracker gives for one face in one frame."""

from dataclasses import dataclass, replace
from typing import Literal

from gazeline.core.points import Pair, Point, Triple

Status = Literal["ok", "no_face", "eyes_closed", "eyes_hidden", "unreadable"]


@dataclass(frozen=True, kw_only=True)
class Eye:
    centre_mm: Triple
    openness: float
    """From 0, closed, to 1, wide open."""
    gaze_rad: Pair | None
    """Pitch and yaw in the camera frame; None if the eye is closed, hidden or not wanted."""


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One face in one frame, in the camera frame. What is unknown is None."""

    frame: int
    time_s: float | None
    file: str | None = None
    status: Status
    gaze_rad: Pair | None = None
    direction: Triple | None = None
    origin_mm: Triple | None = None
    screen_px: Point | None = None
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
    lens_deg: float | None = None
    """The angle between the gaze and the line to the lens."""
    eye_contact: bool | None = None
    """Whether the person looks into the lens, as far as the tracker's error lets it tell."""
    looks_at_person: int | None = None
    """The number of the person whose face the gaze falls on, if everyone is tracked."""

    def without_gaze(self, status: Status) -> "Sample":
        """With the head and the lids as they are."""
        return replace(
            self,
            status=status,
            gaze_rad=None,
            direction=None,
            screen_px=None,
            confidence=0.0,
            left=self.left and replace(self.left, gaze_rad=None),
            right=self.right and replace(self.right, gaze_rad=None),
            lens_deg=None,
            eye_contact=None,
            looks_at_person=None,
        )

    def without_face(self) -> "Sample":
        return Sample(frame=self.frame, time_s=self.time_s, file=self.file, status="no_face")
