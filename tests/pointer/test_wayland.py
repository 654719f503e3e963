"""Wayland's portal against a mock on a private bus."""

import shutil
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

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
from gazeline.desktop import portal, portal_bus
from gazeline.desktop.backends import diagnosis, open_backend
from gazeline.desktop.mouse import Placement
from gazeline.desktop.typist import Typist

BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
SCALED = [Placement((2560, 0), (2560, 1600)), Placement((0, 0), (2560, 1600))]
"""The mock's two monitors, as XWayland shows them at twice the scale."""
SIGNATURES = {
    "CreateSession": "a{sv}",
    "SelectDevices": "oa{sv}",
    "SelectSources": "oa{sv}",
    "Start": "osa{sv}",
    "Screenshot": "sa{sv}",
    "NotifyKeyboardKeysym": "oa{sv}iu",
    "Inhibit": "sua{sv}",
    "Close": None,
    "GetActive": None,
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
        self.consents, self.is_locked = consents, False
        self.connection = open_dbus_connection()
        for name in (portal.SERVICE, "org.gnome.ScreenSaver"):
            self.connection.send_and_get_reply(message_bus.RequestName(name))
        threading.Thread(target=self.serve, daemon=True).start()

    def lock(self):
        """As GNOME does, it ends the session."""
        self.is_locked = True
        session = DBusAddress("/session/1", interface="org.freedesktop.portal.Session")
        self.connection.send(new_signal(session, "Closed", "a{sv}", ({},)))

    def called(self, method):
        return [body for name, body in self.calls if name == method]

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
        assert fields.get(HeaderFields.signature) == SIGNATURES[method]
        self.calls.append((method, message.body))
        if method.startswith("Notify") or method == "Close":
            return
        if method in ("GetActive", "Inhibit"):
            reply = ("b", (self.is_locked,)) if method == "GetActive" else ("o", ("/inhibition",))
            self.connection.send(new_method_return(message, *reply))
            return
        monitors = [
            (node, {"position": ("(ii)", (x, 0)), "size": ("(ii)", (1280, 800))})
            for node, x in ((7, -1280), (8, 0))
        ]
        results = {
            "CreateSession": {"session_handle": ("s", "/session/1")},
            "Start": {
                "devices": self.called("SelectDevices")[-1][1]["types"]
                if method == "Start"
                else None,
                "streams": ("a(ua{sv})", monitors),
                "restore_token": ("s", f"token{len(self.calls)}"),
            },
            "Screenshot": {"uri": ("s", Path("a shot.png").resolve().as_uri())},
        }
        sender = fields[HeaderFields.sender][1:].replace(".", "_")
        path = f"{portal_bus.DESKTOP}/request/{sender}/{message.body[-1]['handle_token'][1]}"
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
    with closing(open_backend(lambda: SCALED)) as backend:
        backend.move(560, 60)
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
    assert portal_bus.screenshot() == b"pixels"
    assert not shot.exists()


def test_it_says_what_is_missing_or_to_be_granted(bus):
    with pytest.raises(GazelineError, match="no RemoteDesktop portal"):
        open_backend()
    MockPortal(consents=False)
    with pytest.raises(GazelineError, match="allow remote interaction"):
        open_backend()


def test_without_a_desktop_it_says_so():
    assert "DISPLAY is not set" in diagnosis()


def until(condition):
    while not condition():
        time.sleep(0.01)


def test_after_a_lock_control_comes_back_with_the_token(bus, monkeypatch):
    monkeypatch.setattr(portal, "LOCKED_POLL_S", 0.02)
    mock = MockPortal()
    with closing(open_backend(lambda: SCALED)) as backend:
        assert backend.trouble() is None
        mock.lock()
        until(backend.trouble)
        until(lambda: len(mock.called("GetActive")) > 2)
        assert len(mock.called("Start")) == 1
        mock.is_locked = False
        until(lambda: not backend.trouble())
        backend.scroll(1)
        until(lambda: mock.called("NotifyPointerAxisDiscrete"))
    assert mock.called("SelectDevices")[1][1]["restore_token"] == ("s", "token4")


def test_idling_is_inhibited_once_and_then_allowed_again(bus):
    mock = MockPortal()
    with closing(open_backend()) as backend:
        for is_wanted in (True, True, False):
            backend.keep_awake(is_wanted)
        until(lambda: mock.called("Close"))
    assert [flags for _, flags, _ in mock.called("Inhibit")] == [8]


def test_a_stream_with_no_place_is_the_monitor_in_use_and_another_monitors_is_not():
    unplaced, elsewhere = portal.Stream(3, None, None), portal.Stream(4, (0, 0), (1280, 800))
    assert portal.stream_for(SCALED[0], SCALED, [unplaced]) is unplaced
    with pytest.raises(GazelineError, match="was not shared"):
        portal.stream_for(SCALED[0], SCALED, [elsewhere])


def test_keys_ask_for_the_keyboard_alone_and_only_when_first_sent(bus):
    mock = MockPortal()
    with closing(Typist()) as typist:
        assert mock.calls == []
        typist.type("é你")
        typist.press("paste")
        until(lambda: len(mock.called("NotifyKeyboardKeysym")) == 8)
    assert mock.called("SelectDevices")[0][1]["types"] == ("u", 1)
    assert mock.called("SelectSources") == []
    assert [body[2:] for body in mock.called("NotifyKeyboardKeysym")] == [
        *((keysym, down) for keysym in (0xE9, 0x1004F60) for down in (1, 0)),
        *((0xFFE3, 1), (ord("v"), 1), (ord("v"), 0), (0xFFE3, 0)),
    ]
