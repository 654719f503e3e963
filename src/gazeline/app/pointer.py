"""`gazeline point`: the controller, the overlay and the desktop's back end, put together."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from PySide6.QtCore import QCoreApplication
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from gazeline.app import desktop
from gazeline.app.launch import Launch
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder
from gazeline.desktop.backends import open_backend
from gazeline.desktop.mouse import Mouse
from gazeline.interact.keeper import Keeper
from gazeline.interact.view import View
from gazeline.personal import home
from gazeline.pointer.controller import Controller
from gazeline.pointer.switch import Switch
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

log = logging.getLogger(__name__)


def socket_name() -> str:
    desk = f"{data_folder()}{os.environ.get('DISPLAY')}"
    return f"gazeline-{hashlib.sha256(desk.encode()).hexdigest()[:12]}"


def tell_pointer(word: bytes) -> bool:
    """Sends a word to this user's running pointer; False if there is none."""
    _app = QCoreApplication.instance() or QCoreApplication([])
    link = QLocalSocket()
    link.connectToServer(socket_name())
    if not link.waitForConnected(500):
        return False
    link.write(word)
    link.waitForBytesWritten(500)
    link.disconnectFromServer()
    return True


def listen(actions: dict[bytes, Callable[[], None]]) -> QLocalServer:
    if tell_pointer(b"?"):
        raise GazelineError("The pointer is already running. `gazeline point --quit` ends it.")
    server = QLocalServer()
    server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
    QLocalServer.removeServer(socket_name())  # left by a crash
    server.listen(socket_name())

    def accept() -> None:
        link = server.nextPendingConnection()
        link.waitForReadyRead(200)
        if action := actions.get(bytes(link.read(16).data())):
            action()
        link.deleteLater()

    server.newConnection.connect(accept)
    return server


def run_pointer(launch: Launch) -> None:
    settings = launch.settings()
    monitor = desktop.monitor_named(settings.monitor)
    try:
        stage = launch.stage(settings, monitor)
    except GazelineError as error:
        if launch.profile != home.profile_path():
            raise
        # At login nobody may be there to help, so an unfit saved profile leads to a calibration.
        stage = replace(launch, profile=None).stage(settings, monitor)
        log.warning("%s", error)
    stage.keep = keeper = Keeper(launch.save_to, launch.camera(settings))
    live, switch = launch.live(stage), Switch()
    window = Window(monitor, stage.screen.size_px, overlay=True)
    with (
        closing(listen({b"press": switch.told.set, b"quit": window.closed.set})),
        closing(open_backend()) as backend,
    ):
        mouse = Mouse(backend, desktop.placement_of(monitor), stage.screen.size_px)
        controller = Controller(stage, mouse)
        for change in (monitor.geometryChanged, monitor.logicalDotsPerInchChanged):
            change.connect(lambda: setattr(mouse, "placement", desktop.placement_of(monitor)))
        unplugged = threading.Event()
        monitor.destroyed.connect(lambda: unplugged.set())

        def step(tick: Tick | Outage) -> View | None:
            if unplugged.is_set():
                return None
            view = controller.step(tick, switch.pressed(stage.settings))
            live.interval_s, window.text_size = controller.interval_s, stage.settings.size
            return view

        def finish() -> None:
            controller.close()
            switch.close()
            keeper.close()

        show_while(window, live, step, finish)
    if unplugged.is_set():
        raise MonitorLost


class MonitorLost(Exception):
    """The pointer must start again, on whichever monitor is there now."""
