"""Windows, through pynput and user32."""

import ctypes
import threading
from typing import Any

from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton

SM_SWAPBUTTON = 23
ES_SYSTEM_REQUIRED, ES_DISPLAY_REQUIRED = 1, 2


def system() -> Any:
    return vars(ctypes)["windll"]  # only Windows has it


class Windows:
    """Qt has already made the process aware of each monitor's scaling."""

    def __init__(self) -> None:
        from pynput import mouse

        self._mouse, self._buttons = mouse.Controller(), mouse.Button

    def trouble(self) -> None:
        """Windows asks no permission."""

    def position(self) -> Point | None:
        return self._mouse.position

    def move(self, x: float, y: float) -> None:
        self._mouse.position = round(x), round(y)

    def _physical(self, which: MouseButton) -> object:
        """SendInput names physical buttons, which a left-handed setting swaps."""
        is_swapped = bool(system().user32.GetSystemMetrics(SM_SWAPBUTTON))
        return self._buttons["left" if (which == "left") != is_swapped else "right"]

    def button(self, which: MouseButton, down: bool) -> None:
        (self._mouse.press if down else self._mouse.release)(self._physical(which))

    def click(self, which: MouseButton, count: int) -> None:
        self._mouse.click(self._physical(which), count)

    def scroll(self, steps_down: int) -> None:
        self._mouse.scroll(0, -steps_down)

    def keep_awake(self, is_wanted: bool) -> None:
        if is_wanted:  # each call starts the idle timers again
            system().kernel32.SetThreadExecutionState(ES_SYSTEM_REQUIRED | ES_DISPLAY_REQUIRED)

    def close(self) -> None:
        """pynput holds nothing open."""


class WindowsKey:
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
