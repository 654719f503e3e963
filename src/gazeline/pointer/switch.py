"""The outside switch: a key anywhere on the desktop, or `gazeline point --press`."""

import logging
import sys
import threading
from typing import Protocol

from gazeline.desktop.backends import is_macos, is_wayland
from gazeline.interact.settings import Settings

log = logging.getLogger(__name__)


class Key(Protocol):
    taken: bool

    def pressed(self) -> bool: ...
    def close(self) -> None: ...


def listen_for(name: str) -> Key:
    if sys.platform == "linux":
        from gazeline.desktop.x11 import X11Switch

        return X11Switch(name)
    if is_macos():
        from gazeline.desktop.macos import MacSwitch

        return MacSwitch(name)
    from gazeline.desktop.windows import WindowsSwitch

    return WindowsSwitch(name)


class Switch:
    """The key is listened for only while it is the chosen way to click."""

    def __init__(self) -> None:
        self.told = threading.Event()
        self._key: Key | None = None

    def pressed(self, settings: Settings) -> bool:
        wanted = settings.trigger == "switch" and not is_wayland()
        if wanted and not self._key:
            self._key = listen_for(settings.switch_key)
            if self._key.taken:
                log.warning(
                    "Another program has the key %s; choose another switch_key.",
                    settings.switch_key,
                )
        elif not wanted:
            self.close()
        if told := self.told.is_set():
            self.told.clear()
        return bool(self._key and self._key.pressed()) or told

    def close(self) -> None:
        if self._key:
            self._key.close()
            self._key = None
