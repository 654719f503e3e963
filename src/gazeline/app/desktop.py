"""Starts Qt, and describes its monitors."""

import os
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication

from gazeline.core.errors import GazelineError
from gazeline.desktop.backends import counts_pixels
from gazeline.desktop.mouse import Placement
from gazeline.sources.desktop import Monitor


def application() -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if sys.platform == "linux" and "QT_QPA_PLATFORM" not in os.environ:
        # Wayland lets no window place itself on top, so there the windows go through XWayland.
        from ctypes.util import find_library

        from gazeline.desktop.x11 import connect

        connect().close()  # Qt would abort, with no message worth reading
        if not find_library("xcb-cursor"):
            raise GazelineError(
                "Qt needs libxcb-cursor. On Debian or Ubuntu: apt install libxcb-cursor0"
            )
        os.environ["QT_QPA_PLATFORM"] = "xcb"
    # Or on macOS each change of the overlay would take the focus from the user's program.
    os.environ.setdefault("QT_MAC_SET_RAISE_PROCESS", "0")
    app = QApplication(["Gazeline"])
    app.setQuitOnLastWindowClosed(False)
    return app


def monitor_named(name: str | None) -> QScreen:
    """The primary one if that is not connected."""
    app = application()
    return next((screen for screen in app.screens() if screen.name() == name), app.primaryScreen())


def describe(screen: QScreen) -> Monitor:
    area = screen.geometry()
    ratio = screen.devicePixelRatio()
    size_mm = screen.physicalSize()
    size_px = round(area.width() * ratio), round(area.height() * ratio)
    return Monitor(
        screen.name(),
        (area.x(), area.y()),
        size_px,
        (round(size_mm.width(), 1), round(size_mm.height(), 1)),
    )


class Layout:
    """Where all the monitors are. Qt's thread keeps it current, and any may read it."""

    def __init__(self) -> None:
        self.monitors: list[Placement] = []
        self._timer = QTimer(interval=1000)
        self._timer.timeout.connect(self._read)
        self._timer.start()
        self._read()

    def _read(self) -> None:
        self.monitors = [placement_of(screen) for screen in application().screens()]


def placement_of(screen: QScreen) -> Placement:
    area = screen.geometry()
    return Placement.of(
        (area.x(), area.y()),
        (area.width(), area.height()),
        screen.devicePixelRatio(),
        counts_pixels(),
    )
