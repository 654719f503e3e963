"""A back end for each desktop's way of taking pointer events."""

import os
import sys
from contextlib import closing

from gazeline.core.errors import GazelineError
from gazeline.desktop.mouse import Backend


def is_wayland() -> bool:
    return sys.platform == "linux" and bool(os.environ.get("WAYLAND_DISPLAY"))


def counts_pixels() -> bool:
    """Whether positions are physical pixels; macOS and Wayland count scaled points."""
    return sys.platform != "darwin" and not is_wayland()


def open_backend() -> Backend:
    if is_wayland():
        from gazeline.desktop.portal import Portal

        return Portal()
    if sys.platform == "linux":
        from gazeline.desktop.x11 import X11

        return X11()
    from gazeline.desktop.native import Native

    return Native()


def diagnosis() -> str:
    if is_wayland():
        return "Wayland: the desktop will ask, once, to allow remote control"
    try:
        with closing(open_backend()):
            return "events can be sent"
    except GazelineError as error:
        return str(error)


def release_buttons() -> None:
    """After a crash. A portal's session ends with its process, and lets go by itself."""
    if not is_wayland():
        with closing(open_backend()) as backend:
            backend.button("left", False)
