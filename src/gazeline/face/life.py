"""Tells a living face from a photo on the wall: even someone who sits still sways a little."""

from collections import deque

import numpy as np

from gazeline.core.arrays import Array
from gazeline.face.mesh import Mesh

SPAN_S = 0.2
"""Landmarks are averaged over so long, against the camera's noise."""
SETTLING_S = 0.3
"""A new mesh creeps for so long, even on a photo."""
SPANS_TO_JUDGE, SPANS_TO_BE_SURE = 3, 12
LIVING = 0.002
"""Noisy photos sway less than this, and someone who sits quietly a little more."""


class Life:
    """At first, a face is neither living nor still."""

    def __init__(self) -> None:
        self.is_living = self.is_still = False
        self.sway = 0.0
        """How far it has lately moved, in sides of its region."""
        self._is_sure = False
        self._first_s: float | None = None
        self._span: list[Array] = []
        self._span_start_s = 0.0
        self._places: deque[Array] = deque(maxlen=SPANS_TO_BE_SURE)

    def see(self, mesh: Mesh, time_s: float) -> None:
        if self._first_s is None:
            self._first_s = time_s
        if self._is_sure or abs(time_s - self._first_s) < SETTLING_S:
            return
        if not self._span:
            self._span_start_s = time_s
        self._span.append(mesh.points_px[::8, :2])
        if abs(time_s - self._span_start_s) >= SPAN_S:
            self._places.append(np.mean(self._span, axis=0))
            self._span = []
            if len(self._places) >= SPANS_TO_JUDGE:
                self._judge(mesh.region.side_px)

    def outlives(self, other: "Life") -> bool:
        return self.is_living and other.is_still and self.sway > 2 * other.sway

    def _judge(self, side_px: float) -> None:
        places = np.array(self._places)
        first, second = np.triu_indices(len(places), 1)
        apart_px = np.linalg.norm(places[first] - places[second], axis=2).mean(axis=1)
        # The median, since someone who walks past a photo disturbs it for a moment.
        self.sway = float(np.median(apart_px)) / side_px
        self.is_living, self.is_still = self.sway >= LIVING, self.sway < LIVING
        self._is_sure = self.sway > 2 * LIVING and len(places) == SPANS_TO_BE_SURE
