"""Run by the X11 and Wine tests: a command's real windows, with the replay user as the camera.

python desktop_user.py first-run|errands|talk|calibrate|validate|recentre|quick PERSON
"""

import random
import sys
from pathlib import Path

from errands import User, is_armed
from on_desktop import drive, pass_time, watching
from people import TWIN, person
from replay import ReplayUser
from typing_errands import Writer

from gazeline.app import launch
from gazeline.app.hands_free import run_pointer, run_talk
from gazeline.cli.main import main as gazeline
from gazeline.interact.view import Backdrop, Banner, Button, Caption, Tab, Zoom
from gazeline.personal import home

CLICK, DRAG_FROM, DRAG_TO = (400, 300), (300, 500), (800, 250)
COMMANDS = {
    "calibrate": ["calibrate"],
    "validate": ["validate"],
    "recentre": ["calibrate", "--recentre"],
    "quick": ["study", "run", "checks", "--quick", "--trials", "2", "--profile", "default"],
}
eyes = ReplayUser(person(sys.argv[2]), rate_hz=20)
user = User(eyes, eyes.person.screen.size_px)


def tab_says(label):
    return lambda view: any(tab.label == label for tab in view.all(Tab))


def click_and_drag():
    yield from user.click(CLICK)
    was_carried = False
    while not was_carried:
        yield from user.until(tab_says("Drag from"), "drag", "menu")
        target = DRAG_FROM
        while is_armed(view := (yield)):
            target = DRAG_TO if tab_says("Drag to")(view) else target
            user.aim_at(view, target)
        was_carried = not (view.find(Tab) or view.find(Zoom) or view.find(Banner))
    yield from user.until(tab_says("Menu"))


def first_run():
    yield from user.first_run()
    yield from click_and_drag()
    yield from user.until(tab_says("Scroll what?"), "scroll", "menu")
    while tab_says("Scroll what?")(view := (yield)):
        user.aim_at(view, (600, 400))
    yield from user.until(lambda view: any(b.is_lit for b in view.all(Button)), "down")
    yield from pass_time(1)
    while not tab_says("Menu")(view := (yield)):
        user.dwell((1280, 400), "done", progress=tab_says("Done")(view))
    yield from user.until(tab_says("Paused"), "pause", "menu")
    print("paused", flush=True)
    yield from user.until(lambda view: view.find(Banner) == Banner("Resumed."), "resume")
    print("resumed", flush=True)


def talk():
    yield from Writer(user).write("I would like a café")
    yield from user.until(lambda view: view.find(Caption).title.startswith("I would"), "undo")
    yield from user.until(lambda view: not view.find(Backdrop), "send")
    yield from pass_time(3)


def look_at_dot_or_block(view):
    blue = [button for button in view.all(Button) if button.tone == "blue"]
    if blue:
        eyes.look_at(blue[0].box.centre, blue[0].key, retry_s=1.5)
    else:
        user.work_towards(view, "no")


def main():
    what = sys.argv[1]
    if what == "talk":
        drive(
            run_talk,
            launch.Launch(eyes, Path("setup.toml"), home.profile_path(), str(TWIN)),
            talk(),
        )
        return
    if what in ("first-run", "errands"):
        profile = None if what == "first-run" else home.profile_path()
        options = launch.Launch(eyes, Path("setup.toml"), profile, str(TWIN))
        drive(run_pointer, options, first_run() if what == "first-run" else click_and_drag())
        return
    watching(look_at_dot_or_block)
    if what == "recentre":  # on the profile's own day, and always by the same dots
        random.seed(1)
        day = eyes.person.long_days()[0]
        eyes.reserved = set(range(len(eyes.person.files))) - set(day.tolist())
    launch.open_live = lambda *_: eyes
    sys.argv[1:] = [*COMMANDS[what], "--source", "0", "--setup", "setup.toml", "--model", str(TWIN)]
    gazeline()


main()
