"""With nobody in view, a search for faces is worth its cost only once something has moved."""

import math

import cv2
import numpy as np

from gazeline.core.arrays import Image
from gazeline.core.picture import Picture

SIZE_PX = (48, 32)
SOONEST_S, LATEST_S = 0.22, 3.0
LEAST_CHANGE = 0.15
"""Of any pixel of so small a picture, as a share of its contrast."""


def thumbnail(picture: Picture) -> Image:
    (width, height), (across, down) = picture.size_px, SIZE_PX
    x, y = width / across, height / down
    small = picture.grey(np.array([[x, 0, x / 2], [0, y, y / 2], [0, 0, 1]]), SIZE_PX)
    return cv2.blur(small, (3, 3))  # against the noise of a dim room


class EmptyRoom:
    def __init__(self) -> None:
        self._searched_s = -math.inf
        self._searched: Image | None = None

    def wants_a_search(self, picture: Picture, time_s: float) -> bool:
        """If so, it takes the search as made."""
        waited_s = abs(time_s - self._searched_s)
        if waited_s < SOONEST_S:
            return False
        now = thumbnail(picture)
        if self._searched is not None and waited_s < LATEST_S:
            contrast = cv2.meanStdDev(now)[1].item()
            if cv2.norm(self._searched, now, cv2.NORM_INF) <= LEAST_CHANGE * contrast:
                return False
        self._searched_s, self._searched = time_s, now
        return True
