"""The CALIBRATE_ commands. They run on the server's thread."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.serve.calibration import Calibration, Outcome
from gazeline.serve.opengaze.messages import bounded

log = logging.getLogger(__name__)
ANNOUNCE_AFTER_S = 0.1  # PyGaze ignores a point that is announced before it has seen the ACK
Fraction = tuple[float, float]
DEFAULT_POINTS = [(0.5, 0.5), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85), (0.15, 0.15)]
MAX_POINTS = 50


@dataclass
class Plan:
    """What clients have asked for."""

    points: list[Fraction] = field(default_factory=lambda: list(DEFAULT_POINTS))
    delay_s: float = 0.5
    timeout_s: float = 1.25


class TargetWindow(Protocol):
    """Draws the targets when a client asks the tracker to."""

    def open(self) -> bool: ...
    def show(self, point: Fraction) -> bool: ...
    def close(self) -> None: ...


class Calibrator:
    def __init__(
        self,
        calibration: Calibration,
        screen: Screen,
        window: TargetWindow | None,
        tell_all: Callable[..., None],
    ) -> None:
        self._calibration, self._window, self._tell_all = calibration, window, tell_all
        self._size_px, self._plan = screen.size_px, Plan()
        self._shown = self._has_calibrated = False
        self._task: asyncio.Task[None] | None = None
        self._outcome = Outcome()

    def setting(self, name: str, values: dict[str, str] | None) -> dict[str, object]:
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
                valid = sum(estimate is not None for estimate in self._outcome.estimates_px)
                return {"AVE_ERROR": self._outcome.error_px, "VALID_POINTS": valid}
        raise KeyError(name)

    def _start(self, wanted: bool) -> None:
        if wanted and self._task is None:
            if not self._plan.points:
                raise ValueError("no points")
            self._task = asyncio.create_task(self._calibrate())
        elif not wanted and self._task:
            self._task.cancel()
            self._task = None
            self._calibration.cancel()

    async def _calibrate(self) -> None:
        window = self._window if self._shown else None
        drawn = not self._shown or bool(window and await asyncio.to_thread(window.open))
        if not drawn:
            log.warning(
                "The client wants the targets drawn here, which needs a desktop and the app extra."
            )
        # PsychoPy draws on its own timer, so each point gets exactly the delay and the timeout.
        points, start_s = list(self._plan.points), time.perf_counter()
        delay_s, period_s = self._plan.delay_s, self._plan.delay_s + self._plan.timeout_s
        self._calibration.begin()
        width, height = self._size_px
        for number, (x, y) in enumerate(points):
            shown_s = start_s + number * period_s
            until_s = shown_s + period_s if drawn else shown_s  # nobody looks at what is not drawn
            self._calibration.show((x * width, y * height), shown_s + delay_s, until_s)
        await asyncio.sleep(ANNOUNCE_AFTER_S / 2)
        if self._has_calibrated:  # PyGaze expects a retry to begin with the last point again
            self._tell_all("CALIB_START_PT", PT=len(points), CALX=points[-1][0], CALY=points[-1][1])
        await asyncio.sleep(ANNOUNCE_AFTER_S / 2)
        for number, (x, y) in enumerate(points, 1):
            if window and drawn:
                await asyncio.to_thread(window.show, (x, y))
            self._tell_all("CALIB_START_PT", PT=number, CALX=x, CALY=y)
            await asyncio.sleep(start_s + number * period_s - time.perf_counter())
            self._tell_all("CALIB_RESULT_PT", PT=number, CALX=x, CALY=y)
        self._outcome = await asyncio.to_thread(self._calibration.finish)
        self._task, self._has_calibrated = None, True
        self._tell_all("CALIB_RESULT", **self._result(points, self._outcome.estimates_px))

    def _result(self, points: list[Fraction], estimates_px: list[Point | None]) -> dict[str, float]:
        result: dict[str, float] = {}
        width, height = self._size_px
        for n, (point, estimate) in enumerate(zip(points, estimates_px, strict=True), 1):
            (x, y), valid = estimate or (0.0, 0.0), int(estimate is not None)
            result |= {f"CALX{n}": point[0], f"CALY{n}": point[1]}
            for side in "LR":
                result |= {
                    f"{side}X{n}": x / width,
                    f"{side}Y{n}": y / height,
                    f"{side}V{n}": valid,
                }
        return result
