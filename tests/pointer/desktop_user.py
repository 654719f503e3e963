"""Run by the X11 tests: the real windows and pointer, with the replay user as the camera.

python desktop_user.py point|validate|recentre|quick PERSON
"""

import random
import sys
import time
from pathlib import Path

from people import TWIN, person
from replay import ReplayUser

from gazeline.app import launch, window
from gazeline.app.pointer import run_pointer
from gazeline.cli.main import main as gazeline
from gazeline.interact.view import Backdrop, Banner, Button, Zoom

ERRANDS = [
    ("left", [(400, 300)]),
    ("drag", [(300, 500), (800, 250)]),
    ("scroll", [(600, 400)]),
    ("pause", []),
]
COMMANDS = {
    "validate": ["validate"],
    "recentre": ["calibrate", "--recentre"],
    "quick": ["study", "run", "checks", "--quick", "--trials", "2", "--profile", "default"],
}
user = ReplayUser(person(sys.argv[2]))


def banner_of(view):
    return "".join(banner.text for banner in view.all(Banner))


def errands():
    """Is sent each view that the window is given, as eyes would be."""
    user.calibrating = True
    while (view := (yield)).find(Backdrop):
        user.choose(view, "")
    user.calibrating = False
    for action, places in ERRANDS:
        wanted = {"left": "Click", "drag": "Drag", "scroll": "Scroll"}.get(action)
        while not (
            banner_of(view).startswith(wanted)
            if wanted
            else any(b.label == "Resume" for b in view.all(Button))
        ):
            user.choose(view, action)
            view = yield
        for place in places:
            banner = banner_of(view)
            while banner_of(view) in (banner, "") and (
                view.find(Zoom) or banner_of(view) or not view.all(Button)
            ):
                user.aim_at(view, place)
                view = yield
        if action == "scroll":
            end_s = time.perf_counter() + 4
            while time.perf_counter() < end_s:
                user.look_at((640, 790), retry_s=1.3)
                view = yield
    print("paused", flush=True)
    while banner_of(view) != "Resumed.":
        user.choose(view, "")
        view = yield
    print("resumed", flush=True)
    user.finished = True
    while True:
        yield


def watching(react):
    present = window.Window.present
    window.Window.present = lambda self, view: (react(view), present(self, view))


def look_at_dot_or_block(view):
    blue = [button for button in view.all(Button) if button.tone == "blue"]
    if blue:
        user.look_at(blue[0].box.centre, blue[0].key, retry_s=1.5)
    else:
        user.choose(view, "")


def main():
    options = launch.Launch(user, Path("setup.toml"), model=str(TWIN))
    if sys.argv[1] == "point":
        next(script := errands())
        watching(script.send)
        run_pointer(options)
    else:
        watching(look_at_dot_or_block)
        if sys.argv[1] == "recentre":  # on the profile's own day, and always by the same dots
            random.seed(1)
            day = user.person.long_days()[0]
            user.reserved = set(range(len(user.person.files))) - set(day.tolist())
        launch.open_live = lambda *_: user
        sys.argv[1:] = [
            *COMMANDS[sys.argv[1]],
            "--source",
            "0",
            "--setup",
            "setup.toml",
            "--model",
            str(TWIN),
        ]
        gazeline()


main()
