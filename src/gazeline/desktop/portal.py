"""Wayland, through the desktop's RemoteDesktop portal on D-Bus."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from jeepney import (
    DBusAddress,
    DBusErrorResponse,
    MatchRule,
    MessageFlag,
    message_bus,
    new_method_call,
)
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, replacing
from gazeline.desktop.mouse import MouseButton

SERVICE, DESKTOP = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
POINTER, MONITORS, UNTIL_REVOKED = 2, 1, 2
EVDEV = {"left": 272, "right": 273}
CONSENT_S = 300
NO_PORTAL = (
    "This Wayland desktop offers no RemoteDesktop portal, so the pointer cannot be moved. GNOME "
    "and KDE have one (xdg-desktop-portal); otherwise, log in to an X11 session."
)
Options = dict[str, tuple[str, object]]


class Bus:
    def __init__(self) -> None:
        try:
            self.connection = open_dbus_connection()
        except (KeyError, OSError):
            raise GazelineError(NO_PORTAL) from None

    def message(self, interface: str, method: str, signature: str, *body: object) -> Any:
        address = DBusAddress(DESKTOP, SERVICE, f"org.freedesktop.portal.{interface}")
        return new_method_call(address, method, signature, body)

    def request(
        self,
        interface: str,
        method: str,
        signature: str,
        *body: object,
        options: Options,
        wait_s: float = CONSENT_S,
    ) -> dict[str, Any]:
        """A call whose result comes later, as a signal, perhaps after the user has been asked."""
        token = f"gazeline{secrets.token_hex(8)}"
        sender = self.connection.unique_name[1:].replace(".", "_")
        rule = MatchRule(
            type="signal",
            interface="org.freedesktop.portal.Request",
            member="Response",
            path=f"{DESKTOP}/request/{sender}/{token}",
        )
        call = self.message(
            interface, method, signature + "a{sv}", *body, options | {"handle_token": ("s", token)}
        )
        try:
            with self.connection.filter(rule) as responses:
                self.connection.send_and_get_reply(message_bus.AddMatch(rule), timeout=10)
                unwrap_msg(self.connection.send_and_get_reply(call, timeout=30))
                refused, results = self.connection.recv_until_filtered(
                    responses, timeout=wait_s
                ).body
        except DBusErrorResponse:
            raise GazelineError(NO_PORTAL) from None
        except TimeoutError:
            refused = True
        if refused:
            raise GazelineError(
                "The desktop did not allow control of the pointer. Start again, and in its dialog "
                "allow remote interaction, share the monitor, and have it remember the choice."
            )
        return {name: value for name, (_, value) in results.items()}


class Portal:
    def __init__(self) -> None:
        self._bus, path = Bus(), data_folder() / "portal-token"
        request = self._bus.request
        made = request(
            "RemoteDesktop",
            "CreateSession",
            "",
            options={"session_handle_token": ("s", "gazeline")},
        )
        self._session = made["session_handle"]
        devices: Options = {"types": ("u", POINTER), "persist_mode": ("u", UNTIL_REVOKED)}
        if path.exists():
            devices["restore_token"] = ("s", path.read_text())
        request("RemoteDesktop", "SelectDevices", "o", self._session, options=devices)
        # Absolute positions are relative to a shared monitor. Its stream is never opened.
        sources: Options = {"types": ("u", MONITORS), "multiple": ("b", True)}
        request("ScreenCast", "SelectSources", "o", self._session, options=sources)
        started = request("RemoteDesktop", "Start", "os", self._session, "", options={})
        if "restore_token" in started:  # each is good for one start
            with replacing(path, private=True) as draft:
                draft.write_text(started["restore_token"])
        if not (started.get("devices", 0) & POINTER and started.get("streams")):
            raise GazelineError(
                "The desktop's dialog must allow remote interaction and share a monitor."
            )
        self._monitors = [
            (
                node,
                facts.get("position", ("", (0, 0)))[1],
                facts.get("size", ("", (1 << 20,) * 2))[1],
            )
            for node, facts in started["streams"]
        ]

    def _notify(self, method: str, signature: str, *body: object) -> None:
        message = self._bus.message(
            "RemoteDesktop", method, "oa{sv}" + signature, self._session, {}, *body
        )
        message.header.flags |= MessageFlag.no_reply_expected
        self._bus.connection.send(message)

    def position(self) -> None:
        """Wayland does not tell."""

    def move(self, x: float, y: float) -> None:
        for node, (left, top), (width, height) in self._monitors:
            if left <= x < left + width and top <= y < top + height:
                self._notify(
                    "NotifyPointerMotionAbsolute", "udd", node, float(x - left), float(y - top)
                )
                return
        raise GazelineError(
            "The monitor in use was not shared in the desktop's dialog. Share it too."
        )

    def button(self, which: MouseButton, down: bool) -> None:
        self._notify("NotifyPointerButton", "iu", EVDEV[which], int(down))

    def click(self, which: MouseButton, count: int) -> None:
        for down in (True, False) * count:
            self.button(which, down)

    def scroll(self, steps_down: int) -> None:
        self._notify("NotifyPointerAxisDiscrete", "ui", 0, steps_down)

    def close(self) -> None:
        self._bus.connection.close()


def screenshot() -> bytes:
    """The whole desktop as a PNG, for zooming. The portal's file is removed at once."""
    bus = Bus()
    with bus.connection:
        taken = bus.request(
            "Screenshot", "Screenshot", "s", "", options={"interactive": ("b", False)}, wait_s=20
        )
    path = Path(unquote(urlparse(taken["uri"]).path))
    try:
        return path.read_bytes()
    finally:
        path.unlink(missing_ok=True)
