"""The tracker as Open Gaze clients see it: its settings, records and markers."""

import time
from collections import deque
from collections.abc import Callable

from gazeline.api.live import Tick
from gazeline.outputs.opengaze.calibrator import Calibrator, TargetWindow
from gazeline.outputs.opengaze.messages import Request, bounded, element, token
from gazeline.outputs.opengaze.records import SWITCHES, UNMEASURED, Records, tick_rate_hz
from gazeline.outputs.opengaze.server import Client, Server
from gazeline.personal.profile import Profile
from gazeline.tracker import Tracker

MAX_WAITING_MARKERS = 1000
IDENTITY = {"PRODUCT_ID": "Gazeline", "COMPANY_ID": "Gazeline", "SERIAL_ID": "0", "API_ID": "2.0"}


class OpenGaze:
    def __init__(
        self,
        tracker: Tracker,
        host: str,
        port: int,
        latency_s: float = 0.0,
        window: TargetWindow | None = None,
        on_calibrated: Callable[[Profile], None] = lambda profile: None,
    ) -> None:
        assert tracker.screen
        self.markers: deque[tuple[str, float]] = deque(maxlen=MAX_WAITING_MARKERS)
        """Each marker as it came, with its time, for the recording to take."""
        self._tracker = tracker
        self._screen = tracker.screen
        self._records = Records(tracker.screen, latency_s)
        self._window, self._on_calibrated = window, on_calibrated
        self._once: deque[str] = deque(maxlen=MAX_WAITING_MARKERS)
        self._standing, self._camera_px = "0", (0, 0)
        self._calibrator = Calibrator(tracker, window, self._tell_all)
        self._server = Server(host, port, self._answer)
        self.port = self._server.port

    def publish(self, tick: Tick) -> None:
        """Called on the tracking thread; all else runs on the server's."""
        if profile := self._calibrator.see(tick):
            self._tracker.use(profile)
            self._on_calibrated(profile)
        self._camera_px = tick.picture.size_px if tick.picture else self._camera_px
        fields = self._records.fields(
            tick.sample, self._once.popleft() if self._once else self._standing
        )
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
        if (switch := name.removeprefix("ENABLE_SEND_")) != name and switch in (
            *SWITCHES,
            *UNMEASURED,
            "DATA",
        ):
            if values is not None:
                (
                    client.switches.add
                    if bounded(values["STATE"], 0, 1)
                    else client.switches.discard
                )(switch)
            return {"STATE": int(switch in client.switches)}
        if name == "USER_DATA":
            return {"VALUE": self._standing if values is None else self._mark(values)}
        (width, height), (camera_width, camera_height) = self._screen.size_px, self._camera_px
        fixed: dict[str, dict[str, object]] = {
            "SCREEN_SIZE": {"X": 0, "Y": 0, "WIDTH": width, "HEIGHT": height},
            "CAMERA_SIZE": {"WIDTH": camera_width, "HEIGHT": camera_height},
            "TIME_TICK_FREQUENCY": {"FREQ": tick_rate_hz()},
            "TRACKER_DISPLAY": {"STATE": 0},
        }
        return {"VALUE": IDENTITY[name]} if name in IDENTITY else fixed[name]

    def _mark(self, values: dict[str, str]) -> str:
        text = values["VALUE"]
        if text not in ("", "0"):
            self.markers.append((text, time.perf_counter()))
            self._once.append(token(text))  # so that even a quick run of markers loses none
        if values.get("DUR") != "1":
            self._standing = token(text)
        return token(text)

    def _tell_all(self, name: str, **values: object) -> None:
        for client in self._server.clients:
            client.send(element("CAL", name, **values))
