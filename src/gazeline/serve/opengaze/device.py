"""The tracker as Open Gaze clients see it: its settings, records and markers."""

import time
from collections import deque

from gazeline.serve.hub import Hub, Outlet, Update
from gazeline.serve.opengaze.calibrator import Calibrator, TargetWindow
from gazeline.serve.opengaze.messages import Request, bounded, element, token
from gazeline.serve.opengaze.records import SWITCHES, UNMEASURED, Records, tick_rate_hz
from gazeline.serve.opengaze.server import Client, Server

MAX_WAITING_MARKERS = 1000
IDENTITY = {"PRODUCT_ID": "Gazeline", "COMPANY_ID": "Gazeline", "SERIAL_ID": "0", "API_ID": "2.0"}


class OpenGaze(Outlet):
    """An outlet of the hub, and a client that gives it markers and calibrations."""

    def __init__(
        self,
        hub: Hub,
        host: str,
        port: int,
        latency_s: float = 0.0,
        window: TargetWindow | None = None,
    ) -> None:
        screen = hub.tracker.screen
        assert screen
        self._hub, self._screen, self._window = hub, screen, window
        self._records = Records(screen, latency_s)
        self._once: deque[str] = deque(maxlen=MAX_WAITING_MARKERS)
        self._standing, self._camera_px = "0", (0, 0)
        self._calibrator = Calibrator(hub.calibration, screen, window, self._tell_all)
        self._server = Server(host, port, self._answer)
        self.port = self._server.port

    def publish(self, update: Update) -> None:
        """Called on the tracking thread; all else runs on the server's."""
        self._camera_px = update.frame_px or self._camera_px
        marker = self._once.popleft() if self._once else self._standing
        fields = self._records.fields(update.user, marker)
        self._server.loop.call_soon_threadsafe(self._send_record, fields)

    def close(self) -> None:
        self._server.close()
        if self._window:
            self._window.close()

    def _send_record(self, fields: dict[str, str]) -> None:
        for client in self._server.clients:
            if "DATA" in client.switches:
                text = "".join(fields[switch] for switch in SWITCHES if switch in client.switches)
                client.send(f"<REC {text}/>\r\n".encode(), droppable=True)

    def _answer(self, client: Client, request: Request | None) -> bytes:
        if request is None:
            return element("NACK", "UNKNOWN")
        try:
            values = request.values if request.verb == "SET" else None
            if request.name.startswith("CALIBRATE_"):
                return element(
                    "ACK", request.name, **self._calibrator.setting(request.name, values)
                )
            return element("ACK", request.name, **self._setting(client, request.name, values))
        except (KeyError, ValueError):
            return element("NACK", request.name)

    def _setting(
        self, client: Client, name: str, values: dict[str, str] | None
    ) -> dict[str, object]:
        switch = name.removeprefix("ENABLE_SEND_")
        if switch != name and switch in (*SWITCHES, *UNMEASURED, "DATA"):
            if values is not None and bounded(values["STATE"], 0, 1):
                client.switches.add(switch)
            elif values is not None:
                client.switches.discard(switch)
            return {"STATE": int(switch in client.switches)}
        if name == "USER_DATA":
            return {"VALUE": self._standing if values is None else self._mark(client, values)}
        (width, height), (camera_width, camera_height) = self._screen.size_px, self._camera_px
        fixed: dict[str, dict[str, object]] = {
            "SCREEN_SIZE": {"X": 0, "Y": 0, "WIDTH": width, "HEIGHT": height},
            "CAMERA_SIZE": {"WIDTH": camera_width, "HEIGHT": camera_height},
            "TIME_TICK_FREQUENCY": {"FREQ": tick_rate_hz()},
            "TRACKER_DISPLAY": {"STATE": 0},
        }
        return {"VALUE": IDENTITY[name]} if name in IDENTITY else fixed[name]

    def _mark(self, client: Client, values: dict[str, str]) -> str:
        text = values["VALUE"]
        # 0 clears a lasting marker, and PyGaze signs off with a brief one. Any other is meant.
        if text == "0" and values.get("DUR") == "1":
            client.zeros_s = [*client.zeros_s[-MAX_WAITING_MARKERS:], time.perf_counter()]
        if text not in ("", "0"):
            while client.zeros_s:
                self._hub.mark("0", client.zeros_s.pop(0))
            self._hub.mark(text)
            self._once.append(token(text))  # so that even a quick run of markers loses none
        if values.get("DUR") != "1":
            self._standing = token(text)
        return token(text)

    def _tell_all(self, name: str, **values: object) -> None:
        for client in self._server.clients:
            client.send(element("CAL", name, **values))
