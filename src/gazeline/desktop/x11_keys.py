"""Typing on X11. A sign that the layout lacks is put on an unused key for a moment."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from Xlib import XK, X
from Xlib.ext import xtest

from gazeline.core.errors import GazelineError
from gazeline.desktop.typist import KeyName, keysym_of, keysyms_for
from gazeline.desktop.x11 import connect

BETWEEN_KEYS_S = 0.004
SETTLES_S = 0.15
"""Programs read a changed layout only when they get to the key, so it must stay that long."""
OTHER_LAYOUT_MASK = 0x6000


class X11Keys:
    def __init__(self) -> None:
        self._display = connect()
        self._borrowed: dict[int, int] = {}
        self._codes: dict[int, tuple[int, bool]] = {}
        self._spare: list[int] = []

    def type(self, text: str) -> None:
        with self._layout():
            for character in text:
                self._strike([keysym_of(character)])

    def press(self, key: KeyName) -> None:
        with self._layout():
            self._strike(keysyms_for(key))

    @contextmanager
    def _layout(self) -> Iterator[None]:
        """Reads it afresh, and leaves it, and Caps Lock, as they were."""
        info, state = self._display.display.info, self._display.screen().root.query_pointer().mask
        count = info.max_keycode - info.min_keycode + 1
        rows = dict(
            enumerate(self._display.get_keyboard_mapping(info.min_keycode, count), info.min_keycode)
        )
        self._spare = [code for code, row in rows.items() if not any(row) and code > 8]
        self._codes = {
            row[level]: (code, bool(level))
            for level in (1, 0)
            for code, row in reversed(rows.items())
            # The rows begin with the first layout; in another, only keys such as Shift are sure.
            if not state & OTHER_LAYOUT_MASK or row[level] >> 8 == 0xFF
        }
        caps_lock = [XK.XK_Caps_Lock] if state & X.LockMask else []
        self._strike(caps_lock)
        try:
            yield
        finally:
            self._strike(caps_lock)
            self._give_back()

    def _key_for(self, keysym: int) -> tuple[int, bool]:
        """Its code, and whether it takes Shift."""
        if keysym in self._codes:
            return self._codes[keysym]
        if keysym not in self._borrowed:
            if not self._spare:
                raise GazelineError("The keyboard's layout has no free key for that sign.")
            if len(self._borrowed) == len(self._spare):
                self._give_back()
            self._borrowed[keysym] = code = self._spare[len(self._borrowed)]
            self._display.change_keyboard_mapping(code, [(keysym, keysym)])
            self._display.sync()
        return self._borrowed[keysym], False

    def _give_back(self) -> None:
        if self._borrowed:
            time.sleep(SETTLES_S)
        for code in self._borrowed.values():
            self._display.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])
        self._borrowed.clear()
        self._display.sync()

    def _strike(self, keysyms: list[int]) -> None:
        """Down in turn, and up in the other order."""
        with ExitStack() as held:
            held.callback(self._display.sync)
            for code, is_shifted in map(self._key_for, keysyms):
                for each in [self._codes[XK.XK_Shift_L][0]] * is_shifted + [code]:
                    xtest.fake_input(self._display, X.KeyPress, each)
                    held.callback(xtest.fake_input, self._display, X.KeyRelease, each)
        time.sleep(BETWEEN_KEYS_S)

    def close(self) -> None:
        self._display.close()
