"""Starts Qt, and describes its monitors."""

import os
import sys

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


def placement_of(screen: QScreen) -> Placement:
    area = screen.geometry()
    return Placement.of(
        (area.x(), area.y()),
        (area.width(), area.height()),
        screen.devicePixelRatio(),
        counts_pixels(),
    )
