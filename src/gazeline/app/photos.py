"""Windows that take chessboard and mirror photos by themselves. The photos stay in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from gazeline.app import desktop
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.geometry.board import Board
from gazeline.geometry.chessboard import find_corners
from gazeline.interact.positioning import mirror_image, waiting_for_camera
from gazeline.interact.settings import Settings
from gazeline.interact.view import Banner, Filling, Preview, View, page
from gazeline.sources.frame import Frame
from gazeline.sources.live import Outage, open_live

CHESSBOARD_PHOTOS, MIRROR_PHOTOS = 15, 8
STILL, NEW = 0.004, 0.04
"""Moves of the board's outline, as shares of the frame's width."""


@dataclass
class Album:
    """Keeps a frame when the board is held still in a place where it has not been."""

    find: Callable[[Image], Array | None]
    photos: list[Image] = field(default_factory=list)
    outlines: list[Array] = field(default_factory=list)
    last: Array | None = None

    def offer(self, grey: Image) -> bool:
        """Whether the board is in view."""
        corners, before = self.find(grey), self.last
        self.last = (
            None
            if corners is None
            else np.r_[corners.min(axis=0), corners.max(axis=0)] / grey.shape[1]
        )
        if self.last is None:
            return False
        is_new = all(np.abs(self.last - outline).max() > NEW for outline in self.outlines)
        if is_new and before is not None and np.abs(self.last - before).max() < STILL:
            self.photos.append(grey)
            self.outlines.append(self.last)
        return True


def take(
    source: str, mirrored: bool, album: Album, wanted: int, advice: str, board: Image | None = None
) -> list[Image]:
    monitor = desktop.monitor_named(Settings.load().monitor)
    frames = open_live(source)
    troubles = []

    def step(frame: Frame | Outage) -> View | None:
        if isinstance(frame, Outage):
            troubles.append(frame.reason)
            return waiting_for_camera(frame)
        assert frame.picture
        picture = frame.picture.mirrored() if mirrored else frame.picture
        seen = album.offer(cv2.cvtColor(picture.whole(), cv2.COLOR_BGR2GRAY))
        if len(album.photos) == wanted:
            return None
        count = f"{len(album.photos)} of {wanted} photos"
        preview = Preview(mirror_image(picture), is_in_corner=board is not None)
        if board is not None:
            banner = Banner(f"{count}. {'Hold still, then tilt.' if seen else advice}")
            return View(Filling(board), preview, banner)
        return page(count, "Hold still, then move or tilt it." if seen else advice).plus(preview)

    show_while(Window(monitor, desktop.describe(monitor).size_px, overlay=False), frames, step)
    if troubles and not album.photos:
        raise GazelineError(troubles[-1])
    return album.photos


def chessboard_photos(source: str, mirrored: bool, pattern: Size) -> list[Image]:
    album = Album(lambda grey: find_corners(grey, pattern))
    return take(source, mirrored, album, CHESSBOARD_PHOTOS, "Show the camera the whole chessboard.")


def mirror_photos(
    source: str, mirrored: bool, board: Board, size_mm: tuple[float, float]
) -> list[Image]:
    album = Album(
        lambda grey: seen.pixels if (seen := board.find_reflection(grey, size_mm)) else None
    )
    return take(
        source,
        mirrored,
        album,
        MIRROR_PHOTOS,
        "Face a mirror at the screen.",
        cv2.cvtColor(board.image(), cv2.COLOR_GRAY2BGR),
    )
