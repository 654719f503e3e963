"""The board that fills the screen for mirror photos. It is coded, so a part of it is enough."""

import cv2
import numpy as np

from gazeline.core.arrays import Image
from gazeline.core.picture import Size
from gazeline.geometry.mirror import Reflection

SQUARES_ACROSS_SHORT_SIDE = 6
FEWEST_CORNERS = 12


class Board:
    def __init__(self, size_px: Size) -> None:
        self.size_px = size_px
        self._square_px = int(min(size_px) / (SQUARES_ACROSS_SHORT_SIDE + 0.5))
        self._squares = np.minimum(np.divide(size_px, self._square_px) - 0.4, 16).astype(int)
        self._corner_px = (size_px - self._squares * self._square_px) // 2
        codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
        self._board = cv2.aruco.CharucoBoard(self._squares.tolist(), 1, 0.7, codes)

    def image(self) -> Image:
        image = np.full(self.size_px[::-1], 255, np.uint8)
        (x, y), (width, height) = self._corner_px, (self._squares * self._square_px).tolist()
        image[y : y + height, x : x + width] = self._board.generateImage((width, height))
        return image

    def find_reflection(self, grey: Image, size_mm: tuple[float, float]) -> Reflection | None:
        """The codes read only when the photo is flipped back."""
        flipped = cv2.flip(grey, 1)
        corners, ids, _, _ = cv2.aruco.CharucoDetector(self._board).detectBoard(flipped)
        if (
            ids is None
            or len(ids) < FEWEST_CORNERS
            or self._board.checkCharucoCornersCollinear(ids)
        ):
            return None
        stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.001)
        pixels = (
            cv2.cornerSubPix(flipped, corners, (3, 3), (-1, -1), stop).reshape(-1, 2).astype(float)
        )
        pixels[:, 0] = grey.shape[1] - 1 - pixels[:, 0]
        squares = np.asarray(self._board.getChessboardCorners())[ids.ravel().astype(int), :2]
        on_screen = (self._corner_px + squares * self._square_px) * np.divide(size_mm, self.size_px)
        return Reflection(np.c_[on_screen, np.zeros(len(ids))], pixels)
