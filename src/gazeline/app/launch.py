"""What the live windows share: from a command's options to a monitor, a tracker and a source."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QMetaObject, QTimer
from PySide6.QtGui import QScreen

from gazeline.api.live import LiveTracking, Tick
from gazeline.api.tracking import camera_size
from gazeline.app import desktop
from gazeline.app.chooser import Chooser
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.personal import home
from gazeline.personal.fitting import choose_method
from gazeline.personal.profile import Profile
from gazeline.pointer import calibrating, checking
from gazeline.pointer.flow import Flow, Moment, Stage, wait
from gazeline.pointer.keeper import Keeper
from gazeline.pointer.positioning import position
from gazeline.pointer.settings import Settings
from gazeline.pointer.view import View
from gazeline.sources.camera import find_cameras
from gazeline.sources.live import LiveSource, open_live
from gazeline.tracker import Tracker

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class Launch:
    source: str | LiveSource | None = None
    """None for the camera of the settings, which the first run asks for."""
    setup: Path | None = None
    profile: Path | None = None
    model: str | None = None
    mirrored: bool | None = None
    save_to: Path = field(default_factory=home.profile_path)

    def settings(self) -> Settings:
        app, settings = desktop.application(), Settings.load()
        if self.source is not None or settings.camera is not None:
            return settings
        cameras = find_cameras() or [0]
        monitors = [desktop.describe(screen) for screen in app.screens()]
        chooser = Chooser(cameras, monitors)
        if len(cameras) * len(monitors) > 1 and not chooser.exec():
            raise GazelineError("No camera was chosen.")
        settings = replace(
            settings, camera=chooser.camera.currentData(), monitor=chooser.monitor.currentData()
        )
        settings.save()
        return settings

    def stage(self, settings: Settings, monitor: QScreen) -> Stage:
        given = Setup.load(self.setup) if self.setup else home.saved_setup()
        described = desktop.describe(monitor)
        profile = Profile.load(self.profile) if self.profile else None
        setup = given.over(
            described.setup(guess_size=not (profile and profile.setup.screen.size_mm))
        )
        stage = Stage(Tracker(setup, profile, self.model, self.mirrored, settings.eyes), settings)
        stage.chime = chime_from_any_thread()
        return stage

    def live(self, stage: Stage) -> LiveTracking:
        source = str(stage.settings.camera) if self.source is None else self.source
        return LiveTracking(
            stage.tracker,
            open_live(source, camera_size(stage.tracker)) if isinstance(source, str) else source,
        )


def chime_from_any_thread() -> Callable[[], None]:
    timer = QTimer(desktop.application(), singleShot=True, interval=0)
    timer.timeout.connect(desktop.application().beep)

    def chime() -> None:
        QMetaObject.invokeMethod(timer, "start")

    return chime


def run_flow(launch: Launch, make: Callable[[Stage], Flow[T]]) -> T:
    """One interaction, in a window of its own."""
    settings = launch.settings()
    monitor = desktop.monitor_named(settings.monitor)
    stage = launch.stage(settings, monitor)
    stage.keep = keeper = Keeper(launch.save_to)
    live = launch.live(stage)
    flow = make(stage)
    results = []
    troubles = []
    next(flow)

    def step(tick: Tick | str) -> View | None:
        if isinstance(tick, str):
            troubles.append(tick)
            return View(backdrop=True, title="Waiting for the camera", text=f"{tick} Esc gives up.")
        troubles.clear()
        try:
            return flow.send(Moment(tick.sample.time_s or 0, tick))
        except StopIteration as end:
            results.append(end.value)
            return None

    show_while(Window(monitor, stage.screen.size_px, overlay=False), live, step, keeper.close)
    if not results:
        raise GazelineError(troubles[-1] if troubles else "Stopped before the end.")
    return results[0]


def run_calibration(launch: Launch, method: str | None, moving: bool) -> str:
    if launch.profile:
        if not run_flow(launch, calibrating.recentre):
            raise GazelineError("The recentring was not confirmed, so nothing has changed.")
        return f"Recentred {launch.save_to}"

    def flow(stage: Stage) -> Flow[checking.Check | None]:
        choose_method(method, stage.tracker.reader)
        return calibrating.calibrate(stage, method, moving)

    if (result := run_flow(launch, flow)) is None:
        raise GazelineError(
            "The eyes could not be followed, so nothing has changed. More light may help."
        )
    result.log()
    return f"{result.summary()}\nSaved {launch.save_to}"


def run_validation(launch: Launch) -> str:
    if launch.profile is None:
        raise GazelineError("There is no profile to check. Run `gazeline calibrate` first.")

    def flow(stage: Stage) -> Flow[checking.Check | None]:
        yield from position(stage, then="The check starts by itself.")
        if result := (yield from checking.check(stage)):
            yield from wait(result.view(result.summary()), calibrating.RESULT_SHOWN_S)
        return result

    if (result := run_flow(launch, flow)) is None:
        raise GazelineError("The eyes could not be followed. More light may help.")
    return f"{result.summary()}\nLogged in {result.log()}"
