"""The real windows and the real pointer, in real time, with the replay user as the camera."""

import time
from collections.abc import Callable

from errands import Errand
from replay import ReplayUser

from gazeline.app.launch import Launch
from gazeline.app.window import Window
from gazeline.interact.view import View


def watching(react: Callable[[View], object]) -> None:
    """Hands over each view that a window is given, as eyes would see it."""
    present = Window.present

    def present_and_react(window: Window, view: View) -> None:
        present(window, view)
        react(view)

    Window.present = present_and_react


def pass_time(duration_s: float) -> Errand:
    end_s = time.perf_counter() + duration_s
    while time.perf_counter() < end_s:
        yield


def drive(run: Callable[[Launch], object], launch: Launch, errand: Errand) -> None:
    """The camera stops when the errand is done."""
    eyes: ReplayUser = launch.source

    def react(view: View) -> None:
        try:
            errand.send(view)
        except StopIteration:
            eyes.finished = True

    next(errand)
    watching(react)
    run(launch)
