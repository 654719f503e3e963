"""Tells a living face from a photo on the wall: even someone who sits still sways a little."""

from collections import deque

import numpy as np

from gazeline.core.arrays import Array
from gazeline.face.mesh import Mesh

SPAN_S = 0.2
"""Landmarks are averaged over so long, against the camera's noise."""
SPANS_TO_JUDGE, SPANS_TO_BE_SURE = 4, 12
SWAY = 0.003
"""In sides of the face's region: twice what noisy photos show, and less than seated people do."""


class Life:
    """At first, a face is neither living nor still."""

    def __init__(self) -> None:
        self.is_living = self.is_still = False
        self._is_sure = False
        self._span: list[Array] = []
        self._span_start_s = 0.0
        self._places: deque[Array] = deque(maxlen=SPANS_TO_BE_SURE)

    def see(self, mesh: Mesh, time_s: float) -> None:
        if self._is_sure:
            return
        if not self._span:
            self._span_start_s = time_s
        self._span.append(mesh.points_px[::8, :2])
        if abs(time_s - self._span_start_s) >= SPAN_S:
            self._places.append(np.mean(self._span, axis=0))
            self._span = []
            if len(self._places) >= SPANS_TO_JUDGE:
                self._judge(mesh.region.side_px)

    def _judge(self, side_px: float) -> None:
        places = np.array(self._places)
        first, second = np.triu_indices(len(places), 1)
        apart_px = np.linalg.norm(places[first] - places[second], axis=2).mean(axis=1)
        # The median, since someone who walks past a photo disturbs it for a moment.
        self.is_living = bool(np.median(apart_px) > SWAY * side_px)
        self.is_still = not self.is_living
        self._is_sure = self.is_living and len(places) == SPANS_TO_BE_SURE
