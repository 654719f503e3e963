"""Run by the X11 tests: the real windows and pointer, with the replay user as the camera.

python desktop_user.py point|validate PERSON
"""

import sys
import time
from pathlib import Path

from people import TWIN, person
from replay import ReplayUser

from gazeline.app import launch, window
from gazeline.app.pointer import run_pointer
from gazeline.personal import home

ERRANDS = [
    ("left", [(400, 300)]),
    ("drag", [(300, 500), (800, 250)]),
    ("scroll", [(600, 400)]),
    ("pause", []),
]
user = ReplayUser(person(sys.argv[2]))


def errands():
    """Is sent each view that the window is given, as eyes would be."""
    user.calibrating = True
    while (view := (yield)).backdrop:
        user.choose(view, "")
    user.calibrating = False
    for action, places in ERRANDS:
        wanted = {"left": "Click", "drag": "Drag", "scroll": "Scroll"}.get(action)
        while not (
            view.banner.startswith(wanted)
            if wanted
            else any(b.label == "Resume" for b in view.buttons)
        ):
            user.choose(view, action)
            view = yield
        for place in places:
            banner = view.banner
            while view.banner in (banner, "") and (view.zoom or view.banner or not view.buttons):
                user.aim_at(view, place)
                view = yield
        if action == "scroll":
            end_s = time.perf_counter() + 4
            while time.perf_counter() < end_s:
                user.look_at((640, 790), retry_s=1.3)
                view = yield
    print("paused", flush=True)
    while view.banner != "Resumed.":
        user.choose(view, "")
        view = yield
    print("resumed", flush=True)
    user.finished = True
    while True:
        yield


def watching(react):
    present = window.Window.present
    window.Window.present = lambda self, view: (react(view), present(self, view))


def main():
    options = launch.Launch(user, Path("setup.toml"), model=str(TWIN))
    if sys.argv[1] == "point":
        next(script := errands())
        watching(script.send)
        run_pointer(options)
    elif sys.argv[1] == "validate":
        watching(lambda view: user.choose(view, ""))
        print(
            launch.run_validation(
                launch.Launch(user, options.setup, home.profile_path(), options.model)
            )
        )


main()
