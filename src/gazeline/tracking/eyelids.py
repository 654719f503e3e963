"""Which eyes of one frame are open, closed or hidden."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.picture import Size
from gazeline.face.mesh import CORNERS, Mesh
from gazeline.model.reader import Reading

WIDE_GAP = 0.33
"""The gap between the lids of a wide open eye, as a share of its width."""
LIKELY, SURE = 0.5, 0.9
CLOSURE_RISE, LOPSIDED_CLOSURE = 0.18, 0.3
"""More than a look downward adds to the closure, and more than two eyes differ in it."""
MAX_LONE_ERROR_RAD = math.radians(8)
"""An eye this unclear, with the other closed or hidden, is most likely so too."""


@dataclass(frozen=True, eq=False)
class Eyelids:
    """Each array holds the left eye and the right. An eye that is not wanted counts as hidden."""

    gap: Array
    """As a share of the eye's width; 0 where it is hidden."""
    closure: Array
    """The share of the gap that a blink seems to have closed."""
    pitch_rad: Array
    """Of the gaze, which the lids drag down."""
    is_open: Array
    closed_chance: Array
    hidden_chance: Array

    @property
    def is_seen(self) -> Array:
        return self.hidden_chance < LIKELY

    def without_gaze(self, expected: Array) -> Literal["shut", "blinking", "hidden"]:
        """What to make of the eyes, when neither is open and clear.

        A closure can click, and a hand may pass for one closed eye, so if an `expected` eye is
        hidden, both are.
        """
        which = expected | self.is_seen
        closed, hidden = self.closed_chance[which], self.hidden_chance[which]
        if not which.any() or hidden.sum() > max(closed.sum() / 2, LIKELY):
            return "hidden"
        if closed.max() > LIKELY:
            return "shut"
        return "blinking" if self.closure[which].max() > CLOSURE_RISE else "hidden"


def in_frame(mesh: Mesh, size_px: Size) -> list[bool]:
    """For each eye, whether both its corners are in the picture, with room for the lids."""
    width, height = size_px
    inside = []
    for corners in mesh.points_px[CORNERS, :2].tolist():
        margin = WIDE_GAP / 2 * math.dist(*corners)
        inside.append(all(0 <= x < width and margin <= y < height - margin for x, y in corners))
    return inside


def read_eyelids(reading: Reading, in_view: Array) -> Eyelids:
    gap, closure = reading.lids.T
    open_chance, closed_chance = reading.open, reading.closed
    is_open = in_view & (open_chance > LIKELY)
    if is_open.all():
        # Beside a clear eye, a doubtful or winking one is not worth the risk.
        is_winking = closure - closure[::-1] > LOPSIDED_CLOSURE
        is_doubtful = (open_chance < 0.75) & (open_chance[::-1] > SURE)
        is_open = ~(is_winking | is_doubtful)
    if not is_open.all():
        is_open &= reading.error_rad < MAX_LONE_ERROR_RAD
    hidden_chance = 1 - in_view * (open_chance + closed_chance)
    return Eyelids(
        gap=np.where(hidden_chance < LIKELY, np.maximum(gap, 0), 0),
        closure=closure,
        pitch_rad=reading.gaze_rad[:, 0],
        is_open=is_open,
        closed_chance=in_view * closed_chance,
        hidden_chance=hidden_chance,
    )
