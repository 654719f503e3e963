"""What every source yields."""

from dataclasses import dataclass

from gazeline.core.picture import Picture


@dataclass(frozen=True)
class Frame:
    picture: Picture | None
    """None if it could not be read."""
    time_s: float | None = None
    """None for a still, which has nothing to do with the frame before."""
    file: str | None = None
