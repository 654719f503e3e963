"""Runs the logic on a worker thread, tick by tick, while Qt's thread draws."""

import signal
import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QEventLoop, QTimer

from gazeline.app.window import Window
from gazeline.interact.view import View

T = TypeVar("T")
POLL_MS = 200
STOPS = (signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if hasattr(signal, "SIGHUP") else []))


def show_while(
    window: Window,
    ticks: Iterable[T],
    step: Callable[[T], View | None],
    finish: Callable[[], None] = lambda: None,
) -> None:
    """Until the ticks end, `step` gives None, the window closes or a signal says stop."""
    failures: list[BaseException] = []
    lock = threading.Lock()

    def work() -> None:
        try:
            for tick in ticks:
                with lock:
                    if window.closed.is_set() or (view := step(tick)) is None:
                        return
                    window.present(view)
        except BaseException as error:
            failures.append(error)
        finally:
            window.closed.set()

    worker = threading.Thread(target=work, daemon=True)
    loop = QEventLoop()
    poll = QTimer(interval=POLL_MS)
    poll.timeout.connect(lambda: loop.quit() if window.closed.is_set() else None)
    handlers = {stop: signal.signal(stop, lambda *_: window.closed.set()) for stop in STOPS}
    try:
        worker.start()
        poll.start()
        loop.exec()
    finally:
        window.closed.set()
        with lock:  # even if the worker is stuck in a dead camera, buttons are released
            finish()
        window.close()
        worker.join(3)
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
    if failures:
        raise failures[0]
