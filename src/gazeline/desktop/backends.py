"""A back end for each desktop's way of taking pointer events."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from gazeline.core.errors import GazelineError
from gazeline.desktop.mouse import Backend, Placement, Waker

TEST_MOVE_PX, TEST_WAIT_S = 7, 0.2


def is_wayland() -> bool:
    return sys.platform == "linux" and bool(os.environ.get("WAYLAND_DISPLAY"))


def is_macos() -> bool:
    return sys.platform == "darwin"


def counts_pixels() -> bool:
    """Whether positions are physical pixels; macOS and Wayland count scaled points."""
    return not (is_macos() or is_wayland())


def open_backend(monitors: Callable[[], Sequence[Placement]] = tuple) -> Backend:
    """Only Wayland needs the monitors, to match them with those that the desktop shares."""
    if is_wayland():
        from gazeline.desktop.portal import Portal

        return Portal(monitors)
    if sys.platform == "linux":
        from gazeline.desktop.x11 import X11

        return X11()
    if is_macos():
        from gazeline.desktop.macos import MacOs

        return MacOs()
    from gazeline.desktop.windows import Windows

    return Windows()


def open_waker() -> Waker:
    """Without asking for control of the desktop."""
    if is_wayland():
        from gazeline.desktop.portal import Inhibitor

        return Inhibitor()
    return open_backend()


def diagnosis(try_a_move: bool = False) -> str:
    if is_wayland():
        return "Wayland: the desktop will ask to allow remote control, and tells of no move"
    try:
        with closing(open_backend()) as backend:
            if trouble := backend.trouble():
                return trouble
            return move_and_look(backend) if try_a_move else "events can be sent"
    except GazelineError as error:
        return str(error)


def move_and_look(backend: Backend) -> str:
    """A few pixels, and back."""
    if (start := backend.position()) is None:
        return "the desktop does not tell where the pointer is; it may be locked"
    x, y = (place + (TEST_MOVE_PX if place < TEST_MOVE_PX else -TEST_MOVE_PX) for place in start)
    backend.move(x, y)
    time.sleep(TEST_WAIT_S)
    end = backend.position()
    backend.move(*start)
    if end and math.dist(end, (x, y)) < 2:
        return "a test move arrived"
    return f"a test move to {x:.0f}, {y:.0f} did NOT arrive: the pointer was at {end}"


def permissions() -> str:
    if is_macos():
        from gazeline.desktop.macos import is_trusted, may_record_screen

        allowed = {"Accessibility": is_trusted(), "Screen Recording": may_record_screen()}
        return ", ".join(f"{name} {'yes' if yes else 'NO'}" for name, yes in allowed.items())
    if is_wayland():
        from gazeline.desktop.portal import token_path

        return f"remote control {'was allowed' if token_path().exists() else 'is not allowed yet'}"
    return "the pointer needs none here"


def release_buttons() -> None:
    """After a crash. A portal's session ends with its process, and lets go by itself."""
    if not is_wayland():
        with closing(open_backend()) as backend:
            backend.button("left", False)
