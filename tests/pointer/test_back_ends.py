"""Wayland's portal against a mock on a private bus, and pynput's calls against a stand-in."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import MagicMock, call

import pytest
from helpers import write
from jeepney import (
    DBusAddress,
    HeaderFields,
    MessageType,
    message_bus,
    new_method_return,
    new_signal,
)
from jeepney.io.blocking import open_dbus_connection

from gazeline import GazelineError
from gazeline.desktop import portal
from gazeline.desktop.backends import diagnosis, open_backend
from gazeline.desktop.native import Native

BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
SIGNATURES = {
    "CreateSession": "a{sv}",
    "SelectDevices": "oa{sv}",
    "SelectSources": "oa{sv}",
    "Start": "osa{sv}",
    "Screenshot": "sa{sv}",
    "NotifyPointerMotionAbsolute": "oa{sv}udd",
    "NotifyPointerButton": "oa{sv}iu",
    "NotifyPointerAxisDiscrete": "oa{sv}ui",
}


@pytest.fixture
def bus(monkeypatch):
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    command = [
        "dbus-daemon",
        f"--config-file={write('bus.conf', BUS)}",
        "--print-address",
        "--nofork",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
        yield
        daemon.terminate()


class MockPortal:
    def __init__(self, consents=True):
        self.calls = []
        self.consents = consents
        self.connection = open_dbus_connection()
        self.connection.send_and_get_reply(message_bus.RequestName(portal.SERVICE))
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with suppress(OSError):
            while True:
                if (
                    message := self.connection.receive()
                ).header.message_type == MessageType.method_call:
                    self.answer(message)

    def answer(self, message):
        fields = message.header.fields
        method = fields[HeaderFields.member]
        assert fields[HeaderFields.signature] == SIGNATURES[method]
        self.calls.append((method, message.body))
        if method.startswith("Notify"):
            return
        monitors = [
            (node, {"position": ("(ii)", (x, 0)), "size": ("(ii)", (1280, 800))})
            for node, x in ((7, -1280), (8, 0))
        ]
        results = {
            "CreateSession": {"session_handle": ("s", "/session/1")},
            "Start": {
                "devices": ("u", 2),
                "streams": ("a(ua{sv})", monitors),
                "restore_token": ("s", f"token{len(self.calls)}"),
            },
            "Screenshot": {"uri": ("s", Path("a shot.png").resolve().as_uri())},
        }
        sender = fields[HeaderFields.sender][1:].replace(".", "_")
        path = f"{portal.DESKTOP}/request/{sender}/{message.body[-1]['handle_token'][1]}"
        self.connection.send(new_method_return(message, "o", (path,)))
        response = int(method == "Start" and not self.consents), results.get(method, {})
        self.connection.send(
            new_signal(
                DBusAddress(path, interface="org.freedesktop.portal.Request"),
                "Response",
                "ua{sv}",
                response,
            )
        )


def test_the_portal_gets_events_and_each_token_is_used_once(bus):
    mock = MockPortal()
    with closing(open_backend()) as backend:
        backend.move(-1000, 30)
        backend.click("right", 1)
        backend.scroll(-1)
        deadline = time.monotonic() + 10
        while len(mock.calls) < 8 and time.monotonic() < deadline:
            time.sleep(0.01)
    assert [body[2:] for _, body in mock.calls[4:]] == [(7, 280, 30), (273, 1), (273, 0), (0, -1)]
    for _ in range(2):
        open_backend().close()
    tokens = [
        body[1].get("restore_token") for method, body in mock.calls if method == "SelectDevices"
    ]
    assert tokens == [None, ("s", "token4"), ("s", "token12")]


def test_the_portals_screenshot_is_not_left_on_disk(bus):
    MockPortal()
    shot = write("a shot.png", "pixels")
    assert portal.screenshot() == b"pixels"
    assert not shot.exists()


def test_it_says_what_is_missing_or_to_be_granted(bus):
    with pytest.raises(GazelineError, match="no RemoteDesktop portal"):
        open_backend()
    MockPortal(consents=False)
    with pytest.raises(GazelineError, match="allow remote interaction"):
        open_backend()


def test_without_a_desktop_it_says_so():
    assert "DISPLAY is not set" in diagnosis()


def test_pynput_scrolls_the_other_way(monkeypatch):
    monkeypatch.setitem(sys.modules, "pynput", pynput := MagicMock())
    backend = Native()
    backend.move(-10.4, 20)
    backend.scroll(2)
    backend.click("left", 2)
    assert backend.position() == (-10, 20)
    assert pynput.mouse.Controller().method_calls == [
        call.scroll(0, -2),
        call.click(pynput.mouse.Button["left"], 2),
    ]
