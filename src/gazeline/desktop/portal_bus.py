"""Calls to a Wayland desktop's portals, on D-Bus."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from jeepney import (
    DBusAddress,
    DBusErrorResponse,
    MatchRule,
    MessageFlag,
    MessageType,
    message_bus,
    new_method_call,
)
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from gazeline.core.errors import GazelineError

SERVICE, DESKTOP = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
SCREEN_SAVERS = ("org.gnome.ScreenSaver", "org.freedesktop.ScreenSaver")
CONSENT_S = 300
NO_PORTAL = (
    "This Wayland desktop offers no RemoteDesktop portal, so it takes no clicks or keys. GNOME "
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

    def tell(self, message: Any) -> None:
        message.header.flags |= MessageFlag.no_reply_expected
        self.connection.send(message)

    def is_locked(self) -> bool:
        for name in SCREEN_SAVERS:
            saver = DBusAddress("/" + name.replace(".", "/"), name, name)
            reply = self.connection.send_and_get_reply(
                new_method_call(saver, "GetActive"), timeout=10
            )
            if reply.header.message_type is MessageType.method_return:
                return bool(reply.body[0])
        return False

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
                "The desktop did not allow remote control. Try again, and in its dialog "
                "allow remote interaction, share the monitor, and have it remember the choice."
            )
        return {name: value for name, (_, value) in results.items()}


def screenshot(wait_s: float = 20) -> bytes:
    """The whole desktop as a PNG, for zooming. The portal's file is removed at once."""
    bus = Bus()
    with bus.connection:
        taken = bus.request(
            "Screenshot",
            "Screenshot",
            "s",
            "",
            options={"interactive": ("b", False)},
            wait_s=wait_s,
        )
    path = Path(unquote(urlparse(taken["uri"]).path))
    try:
        return path.read_bytes()
    finally:
        path.unlink(missing_ok=True)
