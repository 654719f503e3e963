"""`gazeline point`: the controller, the overlay, the panel and the desktop, put together."""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, cast, get_args

from PySide6.QtGui import QScreen

from gazeline.app import desktop
from gazeline.app.launch import Launch
from gazeline.app.panel import Handle, Panel, Status
from gazeline.app.remote import listen
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.errors import GazelineError
from gazeline.desktop.backends import is_wayland, open_backend
from gazeline.desktop.mouse import Mouse
from gazeline.interact.conductor import Command
from gazeline.interact.keeper import Keeper
from gazeline.interact.positioning import mirror_image, what_is_seen
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import View
from gazeline.personal import home
from gazeline.pointer import settings_page
from gazeline.pointer.controller import Controller
from gazeline.pointer.switch import Switch
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

log = logging.getLogger(__name__)
STATUS_EVERY_S = 0.1


class MonitorLost(Exception):
    """The pointer must start again, on whichever monitor is there now."""


class Controls:
    """What a carer does, from the panel or the command line. It takes effect between frames."""

    def __init__(self, controller: Controller, window: Window) -> None:
        self._controller, self._stage, self._window = controller, controller.stage, window
        self._due: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._told_s, self._hand_moves = 0.0, 0
        self.switch, self.panel = Switch(), Panel()
        self._handle = Handle(window.monitor, partial(self.hear, "panel"))
        self.panel.commanded.connect(self.hear)
        self.panel.changed.connect(self._change)
        if is_wayland():  # where a moved mouse cannot be noticed
            self.panel.showMinimized()

    def hear(self, word: str) -> None:
        if word in get_args(Command):
            self._due.put(partial(self._controller.command, cast(Command, word)))
        elif word == "panel":
            self._due.put(self._controller.close)
            self.panel.bring_up()
        elif word == "settings":
            self._due.put(lambda: self._use(Settings.load()))
        elif word == "press":
            self.switch.told.set()
        elif word == "quit":
            self._window.closed.set()

    def _change(self, changes: dict[str, Any]) -> None:
        self._due.put(partial(settings_page.apply, self._stage, changes))
        self._due.put(self._controller.close)

    def _use(self, settings: Settings) -> None:
        self._stage.use(settings)
        self._controller.close()

    def step(self, tick: Tick | Outage) -> View:
        controller, stage = self._controller, self._stage
        while not self._due.empty():
            self._due.get()()
        if self.panel.is_open:
            self._tell_panel(tick)
            if controller.is_starting:  # the first calibration would cover the panel
                return View()
        view = controller.step(tick, self.switch.pressed(stage.settings))
        if controller.hand_moves != self._hand_moves and not self.panel.is_open:
            self._handle.wanted.emit(stage.settings.tab_side)
        self._hand_moves = controller.hand_moves
        return view

    def _tell_panel(self, tick: Tick | Outage) -> None:
        if isinstance(tick, Outage):
            picture, words = None, tick.reason
        elif tick.picture and tick.time_s - self._told_s >= STATUS_EVERY_S:
            tracker, self._told_s = self._stage.tracker, tick.time_s
            picture, words = (
                mirror_image(tracker.upright(tick.picture)),
                what_is_seen(tick, tracker),
            )
        else:
            return
        settings, is_paused = settings_page.values_of(self._stage), self._controller.is_paused
        self.panel.told.emit(
            Status(picture=picture, words=words, is_paused=is_paused, settings=settings)
        )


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


def run_pointer(launch: Launch) -> None:
    settings = launch.settings()
    monitor = desktop.monitor_named(settings.monitor)
    stage = stage_for(launch, settings, monitor)
    stage.keep = keeper = Keeper(launch.save_to, launch.camera(settings))
    live = launch.live(stage)
    window = Window(monitor, stage.screen.size_px, overlay=True)
    stage.has_desktop = window.has_desktop.is_set
    heard: list[Callable[[str], None]] = []
    layout = desktop.Layout()
    with (
        closing(listen(lambda word: heard[0](word) if heard else None)),
        closing(open_backend(lambda: layout.monitors)) as backend,
    ):
        if settings.fine == "zoom":
            window.screenshots.ask_permission()
        mouse = Mouse(backend, desktop.placement_of(monitor), stage.screen.size_px)
        controller = Controller(stage, mouse)
        controls = Controls(controller, window)
        heard.append(controls.hear)
        for change in (monitor.geometryChanged, monitor.logicalDotsPerInchChanged):
            change.connect(lambda: setattr(mouse, "placement", desktop.placement_of(monitor)))
        unplugged = threading.Event()
        monitor.destroyed.connect(lambda: unplugged.set())

        def step(tick: Tick | Outage) -> View | None:
            if unplugged.is_set():
                return None
            view = controls.step(tick)
            live.interval_s = 0.0 if controls.panel.is_open else controller.interval_s
            window.text_size = stage.settings.size
            return view

        def finish() -> None:
            controller.close()
            controls.switch.close()
            keeper.close()

        show_while(window, live, step, finish)
    if unplugged.is_set():
        raise MonitorLost
