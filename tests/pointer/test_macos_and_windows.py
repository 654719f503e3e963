"""The two back ends, against stand-ins that behave as those systems are known to."""

import importlib
import sys
import time
from types import SimpleNamespace
from unittest.mock import MagicMock, call

import pytest

from gazeline.desktop import windows
from gazeline.desktop.mouse import Mouse, Placement
from gazeline.sources import desktop


class Quartz:
    """A move takes effect only later. Every constant is its own name."""

    def __init__(self):
        self.posted, self.place, self.is_down = [], (5, 5), False

    def __getattr__(self, name):
        if not name.startswith("kCG"):
            raise AttributeError(name)
        return name.removeprefix("kCGEvent")

    def CGEventCreate(self, source):
        return self.place

    def CGEventGetLocation(self, event):
        return event

    def CGEventCreateMouseEvent(self, source, kind, place, button):
        return [kind, place]

    def CGEventSetIntegerValueField(self, event, field, value):
        event.append(value)

    def CGEventCreateScrollWheelEvent(self, source, unit, wheels, up):
        return [unit, up]

    def CGEventCreateKeyboardEvent(self, source, code, down):
        return [code, down]

    def CGEventSetFlags(self, event, flags):
        event.append(flags)

    def CGEventKeyboardSetUnicodeString(self, event, units, text):
        event += [units, text]

    def CGEventPost(self, tap, event):
        self.posted.append(event)

    def CGEventSourceKeyState(self, state, code):
        return self.is_down and code == 100


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setitem(sys.modules, "Quartz", Quartz())
    for name in ("AppKit", "HIServices", "objc", "pynput"):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    yield importlib.import_module("gazeline.desktop.macos")
    del sys.modules["gazeline.desktop.macos"]


def test_on_macos_every_event_carries_the_place_that_was_meant(macos):
    mouse = Mouse(macos.MacOs(), Placement((0, 0), (640, 400)), (1280, 800))
    mouse.click((200, 100), count=2)
    mouse.hold((20, 20))
    mouse.move((60, 60))
    mouse.release()
    mouse.backend.scroll(1)
    assert macos.Quartz.posted == [
        ["MouseMoved", (100, 50), 0],
        *(["LeftMouse" + way, (100, 50), n] for n in (1, 2) for way in ("Down", "Up")),
        ["MouseMoved", (10, 10), 0],
        ["LeftMouseDown", (10, 10), 1],
        ["LeftMouseDragged", (30, 30), 0],
        ["LeftMouseUp", (30, 30), 1],
        ["kCGScrollEventUnitPixel", -60],
    ]
    macos.Quartz.place = 10, 10  # the last move but one, carried out late
    assert not mouse.moved_by_hand()


def test_on_macos_it_asks_for_trust_once_and_waits(macos):
    asking, backend = macos.HIServices.AXIsProcessTrustedWithOptions, macos.MacOs()
    asking.side_effect = [False, False, True]
    assert [backend.trouble() for _ in range(4)] == [macos.NOT_TRUSTED] * 2 + [None] * 2
    assert [list(*asked.args[0].items())[1] for asked in asking.mock_calls] == [True, False, False]


def test_on_macos_the_switch_is_polled_and_a_held_key_is_one_press(macos):
    keyboard = sys.modules["pynput"].keyboard
    keyboard.Key = {"f8": SimpleNamespace(value=SimpleNamespace(vk=100))}
    key, macos.Quartz.is_down = macos.MacSwitch("F8"), True
    while not key.pressed():
        time.sleep(0.01)
    time.sleep(0.1)
    key.close()
    assert not key.pressed()
    keyboard.Listener.assert_not_called()


def test_on_macos_text_goes_as_characters_and_command_is_let_go(macos):
    keys = macos.MacKeys()
    keys.type("😀")
    keys.press("paste")
    assert macos.Quartz.posted == [
        *([0, down, 0, 2, "😀"] for down in (True, False)),
        *([9, True, "FlagMaskCommand"], [9, False, 0]),
    ]


def test_a_retina_screen_is_measured_in_pixels(macos, monkeypatch):
    import screeninfo

    screen = SimpleNamespace(localizedName=lambda: "Retina", backingScaleFactor=lambda: 2.0)
    macos.AppKit.NSScreen.screens.return_value = [screen]
    in_points = screeninfo.Monitor(0, 0, 1440, 900, 286, 179, "Retina")
    monkeypatch.setattr(screeninfo, "get_monitors", lambda: [in_points])
    monkeypatch.setattr(sys, "platform", "darwin")
    assert desktop.monitors()[0].size_px == (2880, 1800)


@pytest.mark.parametrize(("is_swapped", "physical"), [(0, "left"), (1, "right")])
def test_on_windows_a_left_handed_click_is_still_a_click(monkeypatch, is_swapped, physical):
    monkeypatch.setitem(sys.modules, "pynput", pynput := MagicMock())
    pynput.mouse.Button = {"left": "left", "right": "right"}
    user32 = SimpleNamespace(GetSystemMetrics={23: is_swapped}.get)
    monkeypatch.setattr(windows, "system", lambda: SimpleNamespace(user32=user32))
    backend = windows.Windows()
    backend.scroll(2)
    backend.click("left", 2)
    backend.button("left", True)
    assert pynput.mouse.Controller().method_calls == [
        call.scroll(0, -2),
        call.click(physical, 2),
        call.press(physical),
    ]
