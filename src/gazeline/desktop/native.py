"""Windows and macOS, through pynput."""

import ctypes
import sys
import threading

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton

APPLICATION_SERVICES = (
    "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
)


def require_trust() -> None:
    """Without the permission, macOS drops events and says nothing."""
    is_trusted = ctypes.CDLL(APPLICATION_SERVICES).AXIsProcessTrusted
    is_trusted.restype = ctypes.c_bool
    if not is_trusted():
        raise GazelineError(
            "macOS does not let this program move the pointer. In System Settings, under Privacy "
            "& Security, Accessibility, allow the terminal or Python; then start it again."
        )


class Native:
    """On Windows, Qt has already made the process aware of each monitor's scaling."""

    def __init__(self) -> None:
        from pynput import mouse

        if sys.platform == "darwin":
            require_trust()
        self._mouse, self._buttons = mouse.Controller(), mouse.Button

    def position(self) -> Point | None:
        return self._mouse.position

    def move(self, x: float, y: float) -> None:
        self._mouse.position = round(x), round(y)

    def button(self, which: MouseButton, down: bool) -> None:
        (self._mouse.press if down else self._mouse.release)(self._buttons[which])

    def click(self, which: MouseButton, count: int) -> None:
        self._mouse.click(self._buttons[which], count)

    def scroll(self, steps_down: int) -> None:
        self._mouse.scroll(0, -steps_down)

    def close(self) -> None:
        """pynput holds nothing open."""


class NativeKey:
    taken = False

    def __init__(self, name: str) -> None:
        from pynput import keyboard

        self._key = keyboard.Key[name.lower()]
        self._down = False
        self._hit = threading.Event()
        self._listener = keyboard.Listener(
            lambda key: self._changed(key, True), lambda key: self._changed(key, False)
        )
        self._listener.start()

    def _changed(self, key: object, down: bool) -> None:
        if key == self._key:
            if down and not self._down:
                self._hit.set()
            self._down = down

    def pressed(self) -> bool:
        if hit := self._hit.is_set():
            self._hit.clear()
        return hit

    def close(self) -> None:
        self._listener.stop()
