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
from gazeline.desktop.typist import KeyName, keysym_of, keysyms_for

KEYBOARD, POINTER = 1, 2
MONITORS, UNTIL_REVOKED, IDLE = 1, 2, 8
EVDEV = {"left": 272, "right": 273}
LOCKED_POLL_S, REFUSED_WAIT_S = 1.0, 30.0
CLOSED = "The desktop has ended control of the pointer. Asking again once it is unlocked."


def token_path(device: int = POINTER) -> Path:
    return data_folder() / ("portal-token" if device == POINTER else "portal-keys-token")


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

    def __init__(self, bus: Bus, device: int) -> None:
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
        token, is_pointer = token_path(device), device == POINTER
        devices: Options = {"types": ("u", device), "persist_mode": ("u", UNTIL_REVOKED)}
        if token.exists():
            devices["restore_token"] = ("s", token.read_text())
        request("RemoteDesktop", "SelectDevices", "o", self._handle, options=devices)
        if is_pointer:  # positions are relative to a shared monitor, whose stream is never opened
            sources: Options = {"types": ("u", MONITORS), "multiple": ("b", True)}
            request("ScreenCast", "SelectSources", "o", self._handle, options=sources)
        started = request("RemoteDesktop", "Start", "os", self._handle, "", options={})
        if "restore_token" in started:  # each is good for one start
            with replacing(token, private=True) as draft:
                draft.write_text(started["restore_token"])
        self.streams = [
            Stream(node, *(facts.get(name, ("", None))[1] for name in ("position", "size")))
            for node, facts in started.get("streams", [])
        ]
        if not started.get("devices", 0) & device or (is_pointer and not self.streams):
            monitor = " and share a monitor" if is_pointer else ""
            raise GazelineError(f"The desktop's dialog must allow remote interaction{monitor}.")

    def is_closed(self) -> bool:
        with suppress(TimeoutError):
            while True:
                self.bus.connection.recv_messages(timeout=0)
        return bool(self._closings)

    def notify(self, method: str, signature: str, *body: object) -> None:
        self.bus.tell(
            self.bus.message("RemoteDesktop", method, "oa{sv}" + signature, self._handle, {}, *body)
        )


def start_session(device: int = POINTER) -> Session:
    bus = Bus()
    try:
        return Session(bus, device)
    except GazelineError:
        bus.connection.close()
        raise


class Inhibitor:
    """Keeps the screen awake, which takes no permission."""

    def __init__(self) -> None:
        self._bus: Bus | None = None
        self._request: str | None = None

    def keep_awake(self, is_wanted: bool) -> None:
        with suppress(GazelineError, OSError):
            bus = self._bus = self._bus or Bus()
            if is_wanted and not self._request:
                reason = {"reason": ("s", "A face is in view")}
                call = bus.message("Inhibit", "Inhibit", "sua{sv}", "", IDLE, reason)
                reply = bus.connection.send_and_get_reply(call, timeout=1)
                if reply.header.message_type is MessageType.method_return:
                    (self._request,) = reply.body
            elif self._request and not is_wanted:
                request = DBusAddress(self._request, SERVICE, "org.freedesktop.portal.Request")
                bus.tell(new_method_call(request, "Close"))
                self._request = None

    def close(self) -> None:
        if self._bus:
            self._bus.connection.close()


class PortalKeys:
    def __init__(self) -> None:
        self._session = start_session(KEYBOARD)

    def _strike(self, keysyms: list[int]) -> None:
        if self._session.is_closed():
            closed, self._session = self._session, start_session(KEYBOARD)
            closed.bus.connection.close()
        for is_down, in_order in ((1, keysyms), (0, keysyms[::-1])):
            for keysym in in_order:
                self._session.notify("NotifyKeyboardKeysym", "iu", keysym, is_down)

    def type(self, text: str) -> None:
        for character in text:
            self._strike([keysym_of(character)])

    def press(self, key: KeyName) -> None:
        self._strike(keysyms_for(key))

    def close(self) -> None:
        self._session.bus.connection.close()


class Portal:
    def __init__(self, monitors: Callable[[], Sequence[Placement]]) -> None:
        self._monitors, self._ended = monitors, threading.Event()
        self._session: Session | None = start_session()
        self._inhibitor = Inhibitor()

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
        self._inhibitor.keep_awake(is_wanted)

    def close(self) -> None:
        self._ended.set()
        self._inhibitor.close()
        if self._session:
            self._session.bus.connection.close()
