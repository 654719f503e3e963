"""Windows, through pynput and user32."""

import ctypes
import threading
from typing import Any

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton
from gazeline.desktop.typist import SHORTCUTS, KeyName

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


class WindowsKeys:
    def __init__(self) -> None:
        from pynput import keyboard

        self._keyboard, self._keys = keyboard.Controller(), keyboard.Key
        self._by_code = keyboard.KeyCode.from_vk

    def type(self, text: str) -> None:
        """As characters, not as keys, so that neither the layout nor Caps Lock matters."""
        from pynput._util.win32 import INPUT, KEYBDINPUT, INPUT_union, SendInput

        for unit in memoryview(text.encode("utf-16-le")).cast("H"):
            for flags in (KEYBDINPUT.UNICODE, KEYBDINPUT.UNICODE | KEYBDINPUT.KEYUP):
                event = INPUT(INPUT.KEYBOARD, INPUT_union(ki=KEYBDINPUT(wScan=unit, dwFlags=flags)))
                if not SendInput(1, ctypes.byref(event), ctypes.sizeof(INPUT)):
                    raise GazelineError("Windows did not take the keys. It may be locked.")

    def press(self, key: KeyName) -> None:
        if key in SHORTCUTS:
            with self._keyboard.pressed(self._keys.ctrl):
                self._keyboard.tap(self._by_code(ord(SHORTCUTS[key].upper())))
        else:
            self._keyboard.tap(self._keys[key])

    def close(self) -> None:
        """pynput holds nothing open."""


class WindowsSwitch:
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
