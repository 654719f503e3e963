"""`gazeline point` and `gazeline talk`: the logic, the windows and the desktop, put together."""

import logging
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QScreen

from gazeline.app import desktop
from gazeline.app.controls import Controls
from gazeline.app.launch import Launch
from gazeline.app.remote import Listener
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.errors import GazelineError
from gazeline.desktop.alarm import Alarm
from gazeline.desktop.backends import open_backend, open_waker
from gazeline.desktop.mouse import Mouse
from gazeline.desktop.typist import Typist
from gazeline.desktop.voice import Voice
from gazeline.interact.conductor import Conductor
from gazeline.interact.keeper import Keeper
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import View
from gazeline.personal import home
from gazeline.pointer.actions import settings_action
from gazeline.pointer.controller import Controller
from gazeline.sources.live import Outage
from gazeline.talk.conductor import TalkAlone, talk_action
from gazeline.talk.outlets import Outlets
from gazeline.talk.talking import Talk
from gazeline.tracking.observation import Tick

log = logging.getLogger(__name__)


class MonitorLost(Exception):
    """It must start again, on whichever monitor is there now."""


def stage_for(launch: Launch, settings: Settings, monitor: QScreen) -> Stage:
    try:
        return launch.stage(settings, monitor)
    except GazelineError as error:
        if launch.profile != home.profile_path():
            raise
        # At login nobody may be there to help, so an unfit saved profile leads to a calibration.
        stage = replace(launch, profile=None).stage(settings, monitor)
        log.warning("%s", error)
        return stage


def pointer_on(window: Window, stage: Stage, talk: Talk, held: ExitStack) -> Conductor:
    monitor, layout = window.monitor, desktop.Layout()
    backend = held.enter_context(closing(open_backend(lambda: layout.monitors)))
    if stage.settings.fine == "zoom":
        window.screenshots.ask_permission()
    mouse = Mouse(backend, desktop.placement_of(monitor), stage.screen.size_px)
    for change in (monitor.geometryChanged, monitor.logicalDotsPerInchChanged):
        change.connect(lambda: setattr(mouse, "placement", desktop.placement_of(monitor)))
    controller = Controller(stage, mouse)
    controller.actions["talk"] = talk_action(controller, talk)
    return controller


def talk_on(window: Window, stage: Stage, talk: Talk, held: ExitStack) -> Conductor:
    stage.command = "talk"
    conductor = TalkAlone(stage, talk, quit=window.closed.set)
    conductor.actions["settings"] = settings_action(stage)
    conductor.keep_awake = held.enter_context(closing(open_waker())).keep_awake
    return conductor


def run(launch: Launch, with_pointer: bool) -> None:
    settings = launch.settings()
    monitor = desktop.monitor_named(settings.monitor)
    stage = stage_for(launch, settings, monitor)
    stage.keep = keeper = Keeper(launch.save_to, launch.camera(settings))
    live = launch.live(stage)
    window = Window(monitor, stage.screen.size_px, overlay=True)
    stage.has_desktop = window.has_desktop.is_set
    unplugged = threading.Event()
    monitor.destroyed.connect(lambda: unplugged.set())
    with ExitStack() as held:
        listener = held.enter_context(closing(Listener()))
        talk = Talk(stage, Outlets(voice=Voice(), alarm=Alarm(), typist=Typist()))
        held.callback(talk.close)
        conductor = (pointer_on if with_pointer else talk_on)(window, stage, talk, held)
        controls = Controls(conductor, talk, window)
        listener.hear = controls.hear

        def step(tick: Tick | Outage) -> View | None:
            if unplugged.is_set():
                return None
            view = controls.step(tick)
            is_watched = controls.panel.is_open or talk.call.wants_every_frame
            live.interval_s = 0.0 if is_watched else conductor.interval_s
            window.text_size = stage.settings.size
            return view

        def finish() -> None:
            conductor.close()
            controls.switch.close()
            keeper.close()

        show_while(window, live, step, finish)
        if unplugged.is_set():
            raise MonitorLost
        talk.call.end()


run_pointer, run_talk = partial(run, with_pointer=True), partial(run, with_pointer=False)
