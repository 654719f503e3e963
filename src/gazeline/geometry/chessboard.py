"""A camera's intrinsics, from photos of a chessboard."""

from collections.abc import Iterable

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.geometry.camera import Camera

FEWEST_VIEWS, MOST_VIEWS = 5, 40
LEAST_TILT_RAD = np.radians(12)
SEARCHED_PX = 1280


def find_corners(grey: Image, pattern: Size) -> Array | None:
    shrink = min(1, SEARCHED_PX / max(grey.shape))
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    found, corners = cv2.findChessboardCorners(small, pattern, flags=flags)
    if not found:
        return None
    corners = corners.reshape(-1, 2) / np.float32(shrink)
    square_px = np.linalg.norm(np.diff(corners.reshape(*pattern[::-1], 2), axis=1), axis=2).mean()
    reach = int(np.clip(square_px / 2.5, 2, 11 / shrink))
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.001)
    return cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), stop).reshape(-1, 2)


def is_new_view(corners: Array, views: list[Array], size_px: Size) -> bool:
    return all(np.abs(corners - view).mean() > 0.015 * max(size_px) for view in views)


def calibrate_camera(photos: Iterable[Image], pattern: Size) -> tuple[Camera, float, int]:
    """The camera, the RMS error in pixels, and how many of the grey photos were used."""
    views: list[Array] = []
    size_px = None
    for photo in photos:
        if size_px not in (None, photo.shape[::-1]):
            raise GazelineError(
                "The photos differ in size; they must come from one camera and mode."
            )
        size_px = photo.shape[1], photo.shape[0]
        corners = find_corners(photo, pattern)
        if corners is not None and is_new_view(corners, views, size_px):
            views.append(corners)
    if size_px is None or len(views) < FEWEST_VIEWS:
        raise GazelineError(
            f"A board of {pattern[0]}x{pattern[1]} inner corners was found in {len(views)} "
            f"different views; {FEWEST_VIEWS} are needed. Check --corners, and keep the whole "
            "board in the picture."
        )
    views = [
        views[n] for n in np.linspace(0, len(views) - 1, min(len(views), MOST_VIEWS)).astype(int)
    ]
    board = np.zeros((pattern[0] * pattern[1], 3), np.float32)
    board[:, :2] = np.mgrid[: pattern[0], : pattern[1]].T.reshape(-1, 2)
    rms_px, matrix, lens, turns, _ = cv2.calibrateCamera(
        [board] * len(views), views, size_px, np.eye(3), np.zeros(5)
    )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.arccos(np.abs(normals @ normals.T).min().clip(0, 1)) < LEAST_TILT_RAD:
        raise GazelineError(
            "The board faces the same way in every photo, which leaves the focal length open. "
            "Tilt it by about 30° in several directions."
        )
    return Camera(size_px, matrix, lens.ravel()), rms_px, len(views)
