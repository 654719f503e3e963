"""X11, through the XTEST extension."""

import os

from Xlib import XK, X, display, error
from Xlib.ext import xtest

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton

LOGICAL = {"left": 1, "right": 3}
WHEEL_UP, WHEEL_DOWN = 4, 5


def connect() -> display.Display:
    try:
        return display.Display()
    except (error.DisplayError, error.ConnectionClosedError, OSError):
        raise GazelineError(
            f"There is no desktop to reach (DISPLAY is {os.environ.get('DISPLAY') or 'not set'}). "
            "Run this inside the user's graphical session."
        ) from None


class X11:
    def __init__(self) -> None:
        self._display = connect()
        if not self._display.has_extension("XTEST"):
            raise GazelineError(
                "This X server takes no pointer events: turn its XTEST extension on."
            )
        self._root = self._display.screen().root

    def trouble(self) -> None:
        """X11 asks no permission."""

    def position(self) -> Point:
        pointer = self._root.query_pointer()
        return pointer.root_x, pointer.root_y

    def move(self, x: float, y: float) -> None:
        xtest.fake_input(self._display, X.MotionNotify, x=round(x), y=round(y))
        self._display.sync()

    def _press(self, logical: int, down: bool) -> None:
        # XTEST names physical buttons, which a left-handed mapping swaps.
        mapping = self._display.get_pointer_mapping()
        physical = mapping.index(logical) + 1 if logical in mapping else logical
        xtest.fake_input(self._display, X.ButtonPress if down else X.ButtonRelease, physical)
        self._display.sync()

    def button(self, which: MouseButton, down: bool) -> None:
        self._press(LOGICAL[which], down)

    def click(self, which: MouseButton, count: int) -> None:
        for down in (True, False) * count:
            self._press(LOGICAL[which], down)

    def scroll(self, steps_down: int) -> None:
        for down in (True, False) * abs(steps_down):
            self._press(WHEEL_DOWN if steps_down > 0 else WHEEL_UP, down)

    def keep_awake(self, is_wanted: bool) -> None:
        if is_wanted:
            self._display.force_screen_saver(X.ScreenSaverReset)
            self._display.flush()

    def close(self) -> None:
        self._display.close()


class X11Switch:
    """Takes one key from the whole desktop; nothing else that is typed is seen."""

    def __init__(self, name: str) -> None:
        self._display, self._released_at = connect(), -1
        code = self._display.keysym_to_keycode(
            XK.string_to_keysym("Return" if name == "enter" else name)
        )
        refused = error.CatchError(error.BadAccess)
        for locks in (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask):
            self._display.screen().root.grab_key(
                code, locks, False, X.GrabModeAsync, X.GrabModeAsync, refused
            )
        self._display.sync()
        self.taken = bool(refused.get_error())

    def pressed(self) -> bool:
        found = False
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type == X.KeyRelease:
                self._released_at = event.time
            elif event.type == X.KeyPress:  # A held key repeats as a release and a press at once.
                found |= event.time != self._released_at
        return found

    def close(self) -> None:
        self._display.close()
