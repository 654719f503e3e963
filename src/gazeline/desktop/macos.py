"""macOS, through Quartz. Each event carries its own place, since a move takes effect late."""

import threading
import time

import AppKit
import HIServices
import objc
import Quartz

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton
from gazeline.desktop.typist import SHORTCUTS, KeyName

NOT_TRUSTED = (
    "macOS does not let Gazeline work the pointer and the keys. In System Settings, under Privacy "
    "& Security, Accessibility, allow the terminal or Python."
)
SCROLL_STEP_PX = 60
KEY_POLL_S = 0.01
KEY_CODES = {
    "enter": 0x24,
    "backspace": 0x33,
    "tab": 0x30,
    "esc": 0x35,
    "copy": 0x08,
    "paste": 0x09,
}
KEY_CODES |= {"left": 0x7B, "right": 0x7C, "down": 0x7D, "up": 0x7E}


def is_trusted(ask: bool = False) -> bool:
    """Without the permission, macOS drops events and says nothing."""
    options = {HIServices.kAXTrustedCheckOptionPrompt: ask}
    return bool(HIServices.AXIsProcessTrustedWithOptions(options))


def may_record_screen(ask: bool = False) -> bool:
    """Without the permission, a picture of the screen shows only the wallpaper."""
    return bool(
        Quartz.CGPreflightScreenCaptureAccess() or (ask and Quartz.CGRequestScreenCaptureAccess())
    )


def float_above_everything(view_address: int) -> None:
    """Above menus and the Dock, on every Space, and with no claim to be the program in front."""
    AppKit.NSApp().setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)
    window = objc.objc_object(c_void_p=view_address).window()
    window.setLevel_(AppKit.NSScreenSaverWindowLevel)
    window.setCollectionBehavior_(
        AppKit.NSWindowCollectionBehaviorCanJoinAllSpaces
        | AppKit.NSWindowCollectionBehaviorFullScreenAuxiliary
    )


class MacOs:
    def __init__(self) -> None:
        self._is_trusted = False
        self._has_asked = self._is_holding = False
        self._at = self.position()
        self._activity: object = None

    def trouble(self) -> str | None:
        if not self._is_trusted:
            self._is_trusted, self._has_asked = is_trusted(ask=not self._has_asked), True
        return None if self._is_trusted else NOT_TRUSTED

    def position(self) -> Point:
        x, y = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
        return x, y

    def _post(self, kind: int, which: MouseButton = "left", clicks: int = 0) -> None:
        button = Quartz.kCGMouseButtonLeft if which == "left" else Quartz.kCGMouseButtonRight
        event = Quartz.CGEventCreateMouseEvent(None, kind, self._at, button)
        Quartz.CGEventSetIntegerValueField(event, Quartz.kCGMouseEventClickState, clicks)
        Quartz.CGEventPost(Quartz.kCGHIDEventTap, event)

    def move(self, x: float, y: float) -> None:
        self._at = x, y
        self._post(
            Quartz.kCGEventLeftMouseDragged if self._is_holding else Quartz.kCGEventMouseMoved
        )

    def button(self, which: MouseButton, down: bool, clicks: int = 1) -> None:
        kinds = {
            ("left", True): Quartz.kCGEventLeftMouseDown,
            ("left", False): Quartz.kCGEventLeftMouseUp,
            ("right", True): Quartz.kCGEventRightMouseDown,
            ("right", False): Quartz.kCGEventRightMouseUp,
        }
        self._is_holding = down
        self._post(kinds[which, down], which, clicks)

    def click(self, which: MouseButton, count: int) -> None:
        for clicks in range(1, count + 1):
            self.button(which, True, clicks)
            self.button(which, False, clicks)

    def scroll(self, steps_down: int) -> None:
        unit, up_px = Quartz.kCGScrollEventUnitPixel, -steps_down * SCROLL_STEP_PX
        Quartz.CGEventPost(
            Quartz.kCGHIDEventTap, Quartz.CGEventCreateScrollWheelEvent(None, unit, 1, up_px)
        )

    def keep_awake(self, is_wanted: bool) -> None:
        process = AppKit.NSProcessInfo.processInfo()
        if is_wanted and self._activity is None:
            options = AppKit.NSActivityIdleDisplaySleepDisabled | AppKit.NSActivityUserInitiated
            self._activity = process.beginActivityWithOptions_reason_(options, "A face is in view")
        elif not is_wanted and self._activity is not None:
            process.endActivity_(self._activity)
            self._activity = None

    def close(self) -> None:
        self.keep_awake(False)


class MacKeys:
    def __init__(self) -> None:
        if not is_trusted(ask=True):
            raise GazelineError(NOT_TRUSTED)

    def _strike(self, code: int, flags: int = 0, text: str = "") -> None:
        for down in (True, False):
            event = Quartz.CGEventCreateKeyboardEvent(None, code, down)
            Quartz.CGEventSetFlags(event, flags if down else 0)
            if text:
                Quartz.CGEventKeyboardSetUnicodeString(
                    event, len(text.encode("utf-16-le")) // 2, text
                )
            Quartz.CGEventPost(Quartz.kCGHIDEventTap, event)
        time.sleep(KEY_POLL_S)

    def type(self, text: str) -> None:
        for character in text:
            self._strike(0, text=character)

    def press(self, key: KeyName) -> None:
        self._strike(KEY_CODES[key], Quartz.kCGEventFlagMaskCommand if key in SHORTCUTS else 0)

    def close(self) -> None:
        """Quartz holds nothing open."""


class MacSwitch:
    """Polled, since pynput's listener makes macOS stop a program that runs Qt."""

    taken = False

    def __init__(self, name: str) -> None:
        from pynput import keyboard

        self._code = keyboard.Key[name.lower()].value.vk
        self._hit, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        was_down = False
        while not self._closed.wait(KEY_POLL_S):
            is_down = Quartz.CGEventSourceKeyState(
                Quartz.kCGEventSourceStateHIDSystemState, self._code
            )
            if is_down and not was_down:
                self._hit.set()
            was_down = is_down

    def pressed(self) -> bool:
        if hit := self._hit.is_set():
            self._hit.clear()
        return hit

    def close(self) -> None:
        self._closed.set()
