"""What the live windows share: from a command's options to a monitor, a tracker and a source."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QMetaObject, QTimer
from PySide6.QtGui import QScreen

from gazeline.app import desktop
from gazeline.app.chooser import Chooser
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.geometry.screen import Screen
from gazeline.geometry.setup import Setup
from gazeline.interact import calibrating, checking, collecting
from gazeline.interact.flow import Flow, Moment, Runner, wait
from gazeline.interact.keeper import Keeper
from gazeline.interact.positioning import position, waiting_for_camera
from gazeline.interact.senses import Senses
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import View
from gazeline.personal import home
from gazeline.personal.fitting import choose_method
from gazeline.personal.looks import Look
from gazeline.personal.plausibility import fault_of
from gazeline.personal.profile import Profile
from gazeline.sources.devices import find_cameras, identify
from gazeline.sources.live import LiveSource, Outage, open_live
from gazeline.sources.open import camera_named
from gazeline.tracking.live import LiveTracking
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker
from gazeline.tracking.whole_source import camera_size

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
    rotate: int | None = None

    def settings(self) -> Settings:
        app, settings = desktop.application(), Settings.load()
        if self.source is not None or settings.chosen_camera:
            return self._with_the_profiles_camera(settings)
        cameras = find_cameras()
        if not cameras:  # perhaps for want of permission, so the next run asks again
            return self._with_the_profiles_camera(settings)
        monitors = [desktop.describe(screen) for screen in app.screens()]
        chooser = Chooser(cameras, monitors)
        if len(cameras) * len(monitors) > 1 and not chooser.exec():
            raise GazelineError("No camera was chosen.")
        settings = settings.with_camera(cameras[chooser.camera.currentIndex()])
        settings = replace(settings, monitor=chooser.monitor.currentData())
        settings.save()
        return settings

    def _with_the_profiles_camera(self, settings: Settings) -> Settings:
        with suppress(GazelineError):  # `stage` says what is wrong with it
            camera = Profile.load(self.profile).camera if self.profile else None
            if self.source is None and camera:
                return settings.with_camera(camera)
        return settings

    def camera(self, settings: Settings) -> CameraId | None:
        """None for a source that is no camera."""
        if self.source is None:
            chosen = settings.chosen_camera or CameraId(0)
            return chosen if chosen.name else identify(chosen.number)
        return camera_named(self.source) if isinstance(self.source, str) else None

    def stage(self, settings: Settings, monitor: QScreen) -> Stage:
        given = Setup.load(self.setup) if self.setup else home.saved_setup()
        described = desktop.describe(monitor)
        profile = Profile.load(self.profile) if self.profile else None
        setup = given.over(
            described.setup(guess_size=not (profile and profile.setup.screen.size_mm))
        )
        camera = self.camera(settings)
        if profile and profile.camera and camera:
            if self.source is None and not profile.camera.is_same(camera):
                raise GazelineError(
                    f"The profile was made with camera {profile.camera}, not {camera}."
                )
            profile.check_camera(camera)
        tracker = Tracker(
            setup, profile, self.model, self.mirrored, settings.eyes, rotate=self.rotate
        )
        stage = Stage(tracker, settings)
        stage.chime = chime_from_any_thread()
        return stage

    def live(self, stage: Stage) -> LiveTracking:
        source = self.camera(stage.settings) or self.source
        if isinstance(source, str | CameraId):
            source = open_live(source, camera_size(stage.tracker))
        assert source is not None
        return LiveTracking(stage.tracker, source)


def chime_from_any_thread() -> Callable[[], None]:
    timer = QTimer(desktop.application(), singleShot=True, interval=0)
    timer.timeout.connect(desktop.application().beep)

    def chime() -> None:
        QMetaObject.invokeMethod(timer, "start")

    return chime


def run_flow(launch: Launch, make: Callable[[Stage], Flow[T]]) -> T | None:
    """One interaction, in a window of its own."""
    settings = launch.settings()
    monitor = desktop.monitor_named(settings.monitor)
    stage = launch.stage(settings, monitor)
    stage.keep = keeper = Keeper(launch.save_to, launch.camera(settings))
    live = launch.live(stage)
    runner, senses = Runner(make(stage)), Senses(stage)
    outage: Outage | None = None

    def step(tick: Tick | Outage) -> View | None:
        nonlocal outage
        outage = tick if isinstance(tick, Outage) else None
        if isinstance(tick, Outage):
            runner.suspend()
            return waiting_for_camera(tick)
        view = runner.step(senses.take(tick) or Moment(time_s=tick.time_s, tick=tick))
        return None if runner.is_finished else view

    show_while(Window(monitor, stage.screen.size_px, overlay=False), live, step, keeper.close)
    if not runner.is_finished:
        raise GazelineError(outage.reason if outage else "Stopped before the end.")
    return runner.result


def recentre_owner(stage: Stage) -> Flow[bool]:
    is_confirmed = yield from calibrating.recentre(stage)
    if stage.tracker.has_guest:
        raise GazelineError(
            "This does not look like the person who calibrated, so nothing has changed. "
            "Calibrate again, without --recentre."
        )
    return is_confirmed


def run_calibration(launch: Launch, method: str | None, moving: bool) -> str:
    if launch.profile:
        if not run_flow(launch, recentre_owner):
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


def run_validation(launch: Launch) -> checking.Check:
    if launch.profile is None:
        raise GazelineError("There is no profile to check. Run `gazeline calibrate` first.")

    def flow(stage: Stage) -> Flow[checking.Check | None]:
        yield from position(stage, then="The check starts by itself.")
        assert stage.tracker.correction
        result = yield from checking.check(stage, stage.tracker.correction)
        if result:
            yield from wait(result.view(result.summary()), calibrating.RESULT_SHOWN_S)
        return result

    if (result := run_flow(launch, flow)) is None:
        raise GazelineError("The eyes could not be followed. More light may help.")
    return result


def run_collection(launch: Launch, notice: str, dots: int) -> list[Look]:
    """Stopping early keeps the looks so far."""
    looks: list[Look] = []
    screens: list[Screen] = []

    def flow(stage: Stage) -> Flow[bool]:
        screens.append(stage.screen)
        return collecting.collect(stage, notice, dots, looks)

    given = Setup.load(launch.setup) if launch.setup else home.saved_setup()
    monitor = desktop.describe(desktop.monitor_named(launch.settings().monitor))
    if given.over(monitor.setup()).known_screen() is None:
        raise GazelineError("True labels need the screen's size. Run `gazeline setup screen`.")
    try:
        run_flow(launch, flow)
    except GazelineError:
        if not looks:
            raise
    if looks and (fault := fault_of(looks, screens[0])):
        raise GazelineError(f"{fault} Nothing was stored.")
    return looks
