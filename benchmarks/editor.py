"""Picks File, New in the Mousepad editor, under the Openbox window manager, with the replay user.

    xvfb-run -s "-screen 0 1280x800x24" python benchmarks/editor.py MPIIFaceGaze/p00 --model TWIN

The screen must have the person's size in pixels.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from errands import Errand, User
from on_desktop import drive, pass_time
from people import Person
from replay import LIFELIKE, ReplayUser

from gazeline.app.hands_free import run_pointer
from gazeline.app.launch import Launch

AIM_S = 13.0
FILE_PX, NEW_PX = (20, 13), (70, 43)
"""From the corner of the editor's window."""


def xdotool(*words: object) -> str:
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


@contextmanager
def editor_on_desktop(text: str) -> Iterator[str]:
    """Its window's number."""
    Path("notes.txt").write_text(text)
    quiet = {"stderr": subprocess.DEVNULL, "env": os.environ | {"GSETTINGS_BACKEND": "memory"}}
    with (
        subprocess.Popen(["openbox"], **quiet) as manager,
        subprocess.Popen(["mousepad", "--disable-server", "notes.txt"], **quiet) as editor,
    ):
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "notes.txt").split()[0]
            time.sleep(1)
            xdotool("windowsize", window, 1100, 680, "windowmove", window, 60, 40)
            time.sleep(1)
            yield window
        finally:
            editor.kill()
            manager.kill()


def corner_of(window: str) -> tuple[int, int]:
    from Xlib import display

    desk = display.Display()
    place = desk.screen().root.translate_coords(
        desk.create_resource_object("window", int(window)), 0, 0
    )
    return place.x, place.y


def pick_new(user: User, window: str, tries: int, times_s: list[float | None]) -> Errand:
    """A try has worked if the editor's title has changed to that of a new document."""
    yield from user.first_run()
    x, y = corner_of(window)
    for _ in range(tries):
        user.eyes.jump_to(user.anywhere())
        yield from pass_time(1.5)
        title, start_s = xdotool("getwindowname", window), time.perf_counter()
        for right, down in (FILE_PX, NEW_PX):
            clicked_s = yield from user.click((x + right, y + down))
        yield from pass_time(0.4)
        has_worked = xdotool("getwindowname", window) != title
        times_s.append(round(clicked_s - start_s, 1) if has_worked else None)
        xdotool("key", "Escape")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--tries", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    who, times_s = Person(options.folder.resolve()), []
    eyes = ReplayUser(who, 30, options.seed, LIFELIKE)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"GAZELINE_HOME": scratch, "HOME": scratch}
        os.chdir(scratch)
        who.setup.save(Path("setup.toml"))
        with editor_on_desktop(
            "Good morning,\n\nThank you for your letter. I am writing this with my eyes.\n"
        ) as window:
            errand = pick_new(User(eyes, who.screen.size_px), window, options.tries, times_s)
            drive(run_pointer, Launch(eyes, Path("setup.toml"), model=options.model), errand)
    in_time = sum(time_s is not None and time_s < AIM_S for time_s in times_s)
    print(json.dumps({"times_s": times_s, f"under_{AIM_S:.0f}_s": in_time}))


if __name__ == "__main__":
    main()
