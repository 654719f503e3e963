"""Types into the focused window, on a thread of its own. Each key is let go as it is pressed."""

import queue
import sys
import threading
import unicodedata
from collections.abc import Callable
from typing import Literal, Protocol

from gazeline.core.errors import GazelineError
from gazeline.desktop.backends import is_macos, is_wayland

KeyName = Literal[
    "enter", "backspace", "tab", "esc", "copy", "paste", "left", "right", "up", "down"
]
KEYSYMS = {"enter": 0xFF0D, "backspace": 0xFF08, "tab": 0xFF09, "esc": 0xFF1B}
KEYSYMS |= {"left": 0xFF51, "up": 0xFF52, "right": 0xFF53, "down": 0xFF54}
CONTROL_KEYSYM = 0xFFE3
SHORTCUTS = {"copy": "c", "paste": "v"}


class Keys(Protocol):
    def type(self, text: str) -> None: ...
    def press(self, key: KeyName) -> None: ...
    def close(self) -> None: ...


def keysym_of(character: str) -> int:
    """X11's rule, which Wayland shares: Latin-1 is itself, and the rest has a prefix."""
    return ord(character) if ord(character) < 0x100 else 0x1000000 + ord(character)


def keysyms_for(key: KeyName) -> list[int]:
    return [CONTROL_KEYSYM, ord(SHORTCUTS[key])] if key in SHORTCUTS else [KEYSYMS[key]]


def open_keys() -> Keys:
    if is_wayland():
        from gazeline.desktop.portal import PortalKeys

        return PortalKeys()
    if sys.platform == "linux":
        from gazeline.desktop.x11_keys import X11Keys

        return X11Keys()
    if is_macos():
        from gazeline.desktop.macos import MacKeys

        return MacKeys()
    from gazeline.desktop.windows import WindowsKeys

    return WindowsKeys()


def printable(text: str) -> str:
    """A line break in a phrase must not press Enter."""
    return "".join(" " if unicodedata.category(sign) == "Cc" else sign for sign in text)


class Typist:
    """The desktop is asked for permission only when there is first something to send."""

    def __init__(self) -> None:
        self.trouble: str | None = None
        self._jobs: queue.Queue[Callable[[Keys], None] | None] = queue.Queue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._jobs.unfinished_tasks > 0

    def type(self, text: str) -> None:
        self._jobs.put(lambda keys: keys.type(printable(text)))

    def press(self, key: KeyName) -> None:
        self._jobs.put(lambda keys: keys.press(key))

    def _work(self) -> None:
        keys: Keys | None = None
        while job := self._jobs.get():
            try:
                keys = keys or open_keys()
                job(keys)
                self.trouble = None
            except Exception as error:  # its text may quote what was typed
                is_ours = isinstance(error, GazelineError)
                self.trouble = (
                    str(error) if is_ours else f"The keys failed: {type(error).__name__}."
                )
            self._jobs.task_done()
        if keys:
            keys.close()

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(timeout=5)
