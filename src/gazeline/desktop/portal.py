"""Wayland, through the desktop's RemoteDesktop portal."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from jeepney import DBusAddress, MatchRule, MessageType, message_bus, new_method_call

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, replacing
from gazeline.core.points import Point
from gazeline.desktop.mouse import MouseButton, Placement
from gazeline.desktop.portal_bus import SERVICE, Bus, Options

POINTER, MONITORS, UNTIL_REVOKED, IDLE = 2, 1, 2, 8
EVDEV = {"left": 272, "right": 273}
LOCKED_POLL_S, REFUSED_WAIT_S = 1.0, 30.0
CLOSED = "The desktop has ended control of the pointer. Asking again once it is unlocked."


def token_path() -> Path:
    return data_folder() / "portal-token"


@dataclass(frozen=True)
class Stream:
    """A shared monitor, in the compositor's own units. It need not tell its place or size."""

    node: int
    corner: Point | None
    size: Point | None


def stream_for(monitor: Placement, monitors: Sequence[Placement], streams: list[Stream]) -> Stream:
    """XWayland may scale the compositor's layout, but it keeps the monitors' order."""
    placed = sorted((s for s in streams if s.corner), key=lambda stream: stream.corner or ())
    if len(placed) == len(monitors):
        return placed[sorted(one.corner for one in monitors).index(monitor.corner)]
    matching = [stream for stream in placed if stream.corner == monitor.corner]
    if matching or (len(streams) == 1 and not placed):
        return (matching or streams)[0]
    raise GazelineError("The monitor in use was not shared in the desktop's dialog. Share it too.")


class Session:
    """One grant of control. GNOME ends it when the screen locks."""

    def __init__(self, bus: Bus) -> None:
        self.bus, request = bus, bus.request
        naming: Options = {"session_handle_token": ("s", "gazeline")}
        self._handle = request("RemoteDesktop", "CreateSession", "", options=naming)[
            "session_handle"
        ]
        closed = MatchRule(
            type="signal",
            interface="org.freedesktop.portal.Session",
            member="Closed",
            path=self._handle,
        )
        self._closings = bus.connection.filter(closed).queue
        bus.connection.send_and_get_reply(message_bus.AddMatch(closed), timeout=10)
        devices: Options = {"types": ("u", POINTER), "persist_mode": ("u", UNTIL_REVOKED)}
        if token_path().exists():
            devices["restore_token"] = ("s", token_path().read_text())
        request("RemoteDesktop", "SelectDevices", "o", self._handle, options=devices)
        # Absolute positions are relative to a shared monitor. Its stream is never opened.
        sources: Options = {"types": ("u", MONITORS), "multiple": ("b", True)}
        request("ScreenCast", "SelectSources", "o", self._handle, options=sources)
        started = request("RemoteDesktop", "Start", "os", self._handle, "", options={})
        if "restore_token" in started:  # each is good for one start
            with replacing(token_path(), private=True) as draft:
                draft.write_text(started["restore_token"])
        if not (started.get("devices", 0) & POINTER and started.get("streams")):
            raise GazelineError(
                "The desktop's dialog must allow remote interaction and share a monitor."
            )
        self.streams = [
            Stream(node, *(facts.get(name, ("", None))[1] for name in ("position", "size")))
            for node, facts in started["streams"]
        ]
        self.inhibition: str | None = None

    def is_closed(self) -> bool:
        with suppress(TimeoutError):
            while True:
                self.bus.connection.recv_messages(timeout=0)
        return bool(self._closings)

    def notify(self, method: str, signature: str, *body: object) -> None:
        self.bus.tell(
            self.bus.message("RemoteDesktop", method, "oa{sv}" + signature, self._handle, {}, *body)
        )


def start_session() -> Session:
    bus = Bus()
    try:
        return Session(bus)
    except GazelineError:
        bus.connection.close()
        raise


class Portal:
    def __init__(self, monitors: Callable[[], Sequence[Placement]]) -> None:
        self._monitors, self._ended = monitors, threading.Event()
        self._session: Session | None = start_session()

    def trouble(self) -> str | None:
        if self._session and self._session.is_closed():
            self._session.bus.connection.close()
            self._session = None
            threading.Thread(target=self._start_again, daemon=True).start()
        return None if self._session else CLOSED

    def _start_again(self) -> None:
        wait_s = LOCKED_POLL_S
        while self._session is None and not self._ended.wait(wait_s):
            try:
                with closing((bus := Bus()).connection):
                    is_locked = bus.is_locked()
                self._session, wait_s = None if is_locked else start_session(), LOCKED_POLL_S
            except (GazelineError, OSError):
                wait_s = REFUSED_WAIT_S

    def _notify(self, method: str, signature: str, *body: object) -> None:
        if self._session:
            self._session.notify(method, signature, *body)

    def position(self) -> None:
        """Wayland does not tell."""

    def move(self, x: float, y: float) -> None:
        monitors = self._monitors()
        monitor = next((one for one in monitors if one.holds((x, y))), None)
        if self._session and monitor:
            stream = stream_for(monitor, monitors, self._session.streams)
            size = stream.size or monitor.size
            place = [((x, y)[n] - monitor.corner[n]) / monitor.size[n] * size[n] for n in range(2)]
            self._notify("NotifyPointerMotionAbsolute", "udd", stream.node, *place)

    def button(self, which: MouseButton, down: bool) -> None:
        self._notify("NotifyPointerButton", "iu", EVDEV[which], int(down))

    def click(self, which: MouseButton, count: int) -> None:
        for down in (True, False) * count:
            self.button(which, down)

    def scroll(self, steps_down: int) -> None:
        self._notify("NotifyPointerAxisDiscrete", "ui", 0, steps_down)

    def keep_awake(self, is_wanted: bool) -> None:
        session = self._session
        if session and is_wanted and not session.inhibition:
            reason = {"reason": ("s", "A face is in view")}
            call = session.bus.message("Inhibit", "Inhibit", "sua{sv}", "", IDLE, reason)
            with suppress(TimeoutError):
                reply = session.bus.connection.send_and_get_reply(call, timeout=1)
                if reply.header.message_type is MessageType.method_return:
                    (session.inhibition,) = reply.body
        elif session and session.inhibition and not is_wanted:
            request = DBusAddress(session.inhibition, SERVICE, "org.freedesktop.portal.Request")
            session.bus.tell(new_method_call(request, "Close"))
            session.inhibition = None

    def close(self) -> None:
        self._ended.set()
        if self._session:
            self._session.bus.connection.close()
