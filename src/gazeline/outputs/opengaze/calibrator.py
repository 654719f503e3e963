"""The CALIBRATE_ commands. All but `see` runs on the server's thread."""

import asyncio
import logging
import time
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
from gazeline.outputs.opengaze.messages import bounded
from gazeline.personal.profile import Profile
from gazeline.tracker import Tracker

log = logging.getLogger(__name__)
ANNOUNCE_AFTER_S = 0.1  # PyGaze ignores a point that is announced before it has seen the ACK


class TargetWindow(Protocol):
    """Draws the targets when a client asks the tracker to."""

    def open(self) -> bool: ...
    def show(self, point: Fraction) -> None: ...
    def close(self) -> None: ...


class Calibrator:
    def __init__(
        self, tracker: Tracker, window: TargetWindow | None, tell_all: Callable[..., None]
    ) -> None:
        self._tracker, self._window, self._tell_all = tracker, window, tell_all
        self._plan = Plan()
        self._shown = False
        self._has_calibrated = False
        self._run: Run | None = None
        self._task: asyncio.Task[None] | None = None
        self._outcome = Outcome(None, [], 0.0)
        self._fresh: Profile | None = None

    def see(self, tick: Tick) -> Profile | None:
        """On the tracking thread. Gives a new profile, once, when there is one."""
        if (run := self._run) and not tick.repeated:
            run.see(tick.sample.time_s or 0, self._tracker.glimpse)
        if profile := self._fresh:
            self._fresh = None
        return profile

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
                valid = sum(estimate is not None for estimate in self._outcome.estimates)
                return {"AVE_ERROR": self._outcome.error_px, "VALID_POINTS": valid}
        raise KeyError(name)

    def _start(self, wanted: bool) -> None:
        if wanted and self._task is None:
            if not self._plan.points:
                raise ValueError("no points")
            self._task = asyncio.create_task(self._calibrate())
        elif not wanted and self._task:
            self._task.cancel()
            self._task = self._run = None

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
