"""The tracker as Open Gaze clients see it: its settings, markers and calibration."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

from gazeline.api.live import Tick
from gazeline.outputs.opengaze.calibration import (
    DEFAULT_POINTS,
    MAX_POINTS,
    Fraction,
    Outcome,
    Plan,
    Run,
)
from gazeline.outputs.opengaze.messages import Request, element, token
from gazeline.outputs.opengaze.records import SWITCHES, UNMEASURED, Records, tick_rate_hz
from gazeline.outputs.opengaze.server import Client, Server
from gazeline.personal.profile import Profile
from gazeline.tracker import Tracker

log = logging.getLogger(__name__)
MAX_WAITING_MARKERS = 1000
IDENTITY = {"PRODUCT_ID": "Gazeline", "COMPANY_ID": "Gazeline", "SERIAL_ID": "0", "API_ID": "2.0"}
ANNOUNCE_AFTER_S = 0.1  # PyGaze ignores a point that is announced before it has seen the ACK


class TargetWindow(Protocol):
    """Draws the targets when a client asks the tracker to."""

    def open(self) -> bool: ...
    def show(self, point: Fraction) -> None: ...
    def close(self) -> None: ...


def bounded(text: str, low: float, high: float) -> float:
    if not low <= (value := float(text)) <= high:
        raise ValueError(text)
    return value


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
        self._tracker, self._screen, self._records = (
            tracker,
            tracker.screen,
            Records(tracker.screen, latency_s),
        )
        self._window, self._on_calibrated = window, on_calibrated
        self._once: deque[str] = deque(maxlen=MAX_WAITING_MARKERS)
        self._standing, self._camera_px = "0", (0, 0)
        self._plan, self._shown, self._has_calibrated = Plan(), False, False
        self._run: Run | None = None
        self._task: asyncio.Task[None] | None = None
        self._outcome = Outcome(None, [], 0.0)
        self._fresh: Profile | None = None
        self._server = Server(host, port, self._answer)
        self.port = self._server.port

    def publish(self, tick: Tick) -> None:
        """Called on the tracking thread; all else runs on the server's."""
        if (run := self._run) and not tick.repeated:
            run.see(tick.sample.time_s or 0, self._tracker.glimpse)
        if profile := self._fresh:
            self._fresh = None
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
                    "ACK", request.name, **self._calibration_setting(request.name, values)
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

    def _calibration_setting(self, name: str, values: dict[str, str] | None) -> dict[str, object]:
        plan = self._plan
        match name.removeprefix("CALIBRATE_"):
            case "DELAY":
                plan.delay_s = plan.delay_s if values is None else bounded(values["VALUE"], 0, 60)
                return {"VALUE": plan.delay_s}
            case "TIMEOUT":
                plan.timeout_s = (
                    plan.timeout_s if values is None else bounded(values["VALUE"], 0.01, 60)
                )
                return {"VALUE": plan.timeout_s}
            case "CLEAR" | "RESET" as action:
                if values is not None:
                    plan.points = list(DEFAULT_POINTS) if action == "RESET" else []
                return {"PTS": len(plan.points)}
            case "ADDPOINT":
                if values is not None:
                    point = bounded(values["X"], 0, 1), bounded(values["Y"], 0, 1)
                    if len(plan.points) == MAX_POINTS:
                        raise ValueError(name)
                    if [point] != plan.points[-1:]:  # PyGaze sends again when the ACK is slow
                        plan.points.append(point)
                listed = {
                    f"{axis}{n}": v
                    for n, point in enumerate(plan.points, 1)
                    for axis, v in zip("XY", point, strict=True)
                }
                return {"PTS": len(plan.points), **listed}
            case "SHOW":
                if values is not None:
                    self._shown = bool(bounded(values["STATE"], 0, 1))
                if self._window and not self._shown:
                    self._window.close()
                return {"STATE": int(self._shown)}
            case "START":
                if values is not None:
                    self._start(bool(bounded(values["STATE"], 0, 1)))
                return {"STATE": int(self._task is not None)}
            case "RESULT_SUMMARY":
                valid = sum(estimate is not None for estimate in self._outcome.estimates)
                return {"AVE_ERROR": self._outcome.error_px, "VALID_POINTS": valid}
        raise KeyError(name)

    def _start(self, wanted: bool) -> None:
        if wanted and self._task is None:
            if not self._plan.points:
                raise ValueError("no points")
            self._task = self._server.loop.create_task(self._calibrate())
        elif not wanted and self._task:
            self._task.cancel()
            self._task = self._run = None

    def _tell_all(self, name: str, **values: object) -> None:
        for client in self._server.clients:
            client.send(element("CAL", name, **values))

    async def _calibrate(self) -> None:
        window = self._window if self._shown else None
        drawn = not self._shown or bool(window and await asyncio.to_thread(window.open))
        if not drawn:
            log.warning(
                "The client wants the targets drawn here, which needs a desktop and the app extra."
            )
        run = Run(self._plan)
        self._run = run if drawn else None  # looks at targets that nobody saw would be wrong
        await asyncio.sleep(ANNOUNCE_AFTER_S / 2)
        if self._has_calibrated:  # PyGaze expects a retry to begin with the last point again
            self._tell_all(
                "CALIB_START_PT", PT=len(run.points), CALX=run.points[-1][0], CALY=run.points[-1][1]
            )
        await asyncio.sleep(ANNOUNCE_AFTER_S / 2)
        for number, (x, y) in enumerate(run.points, 1):
            if window and drawn:
                window.show((x, y))
            self._tell_all("CALIB_START_PT", PT=number, CALX=x, CALY=y)
            await asyncio.sleep(run.start_s + number * run.period_s - time.perf_counter())
            self._tell_all("CALIB_RESULT_PT", PT=number, CALX=x, CALY=y)
        self._run = None
        self._outcome = await asyncio.to_thread(run.outcome, self._tracker)
        self._fresh, self._task, self._has_calibrated = self._outcome.profile, None, True
        result: dict[str, object] = {}
        for n, (point, estimate) in enumerate(
            zip(run.points, self._outcome.estimates, strict=True), 1
        ):
            (x, y), valid = estimate or (0.0, 0.0), int(estimate is not None)
            result |= {f"CALX{n}": point[0], f"CALY{n}": point[1]}
            for side in "LR":
                result |= {f"{side}X{n}": x, f"{side}Y{n}": y, f"{side}V{n}": valid}
        self._tell_all("CALIB_RESULT", **result)
