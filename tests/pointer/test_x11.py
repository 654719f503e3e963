"""Under Xvfb, with the real X pointer. This process plays another program's window."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import COMMAND, SETUP, rows, write, write_video
from people import TWIN
from Xlib import XK, X, display
from Xlib.ext import xtest

from gazeline import Profile
from gazeline.app.theme import BACKDROP
from gazeline.core.files import data_folder
from gazeline.interact.settings import Settings
from gazeline.personal import home

HERE = Path(__file__).parent


class OtherProgram:
    def __init__(self):
        self.display = display.Display()
        self.root = self.display.screen().root
        events = X.ButtonPressMask | X.ButtonReleaseMask
        self.root.create_window(
            0, 0, 1280, 800, 0, X.CopyFromParent, background_pixel=0xDDEEFF, event_mask=events
        ).map()
        self.display.sync()

    def buttons(self):
        self.display.sync()
        events = [self.display.next_event() for _ in range(self.display.pending_events())]
        return [
            (e.type == X.ButtonPress, e.detail, (e.root_x, e.root_y))
            for e in events
            if e.type in (X.ButtonPress, X.ButtonRelease)
        ]

    def pointer(self):
        found = self.root.query_pointer()
        return found.root_x, found.root_y


def as_user(what):
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[1] / "benchmarks")}
    command = [sys.executable, HERE / "desktop_user.py", what, "p00"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=420)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout


def test_from_the_first_run_to_click_drag_scroll_and_pause_with_no_key(data, xvfb):
    other = OtherProgram()
    write("setup.toml", SETUP)
    assert as_user("first-run").split() == ["paused", "resumed"]
    events = other.buttons()
    assert [(down, button) for down, button, _ in events[:4]] == [(True, 1), (False, 1)] * 2
    for (_, _, place), wanted in zip(
        events[1:4], [(400, 300), (300, 500), (800, 250)], strict=True
    ):
        assert place == pytest.approx(wanted, abs=60)
    assert {button for _, button, _ in events[4:]} == {5}
    assert [path.name for path in data_folder().rglob("*") if path.is_file()] == ["default.profile"]
    assert "Accuracy" in as_user("validate")
    assert float(rows(data_folder() / "validation.csv")[0]["accuracy_deg"]) < 6.5


def test_recentring_from_the_command_adds_two_looks(xvfb, profile):
    write("setup.toml", SETUP)
    profile.save(home.profile_path())
    assert "Recentred" in as_user("recentre")
    looks = Profile.load(home.profile_path()).looks
    assert [look.kind for look in looks] == ["calibration"] * 12 + ["recentre", "click"]


def test_the_quick_study_names_a_size_and_records_its_own_dwell(xvfb, profile):
    write("setup.toml", SETUP)
    profile.save(home.profile_path())
    Settings(dwell_s=5, smoothing_s=2).save()
    assert "or larger are reliable" in as_user("quick")
    plan = json.loads(Path("checks/study.json").read_text())
    assert (plan["grids"], plan["dwell_s"], plan["smoothing_s"]) == ([3, 4, 5], 0.8, 0.5)
    assert min(float(row["time_s"] or 10) for row in rows("checks/trials.csv")) < 5


@pytest.fixture
def pointing(p00, profile, sitting):
    """The command, on a clip of one look, and where that look is."""
    frame = p00.nearest((300, 600), np.array(sitting[1]))
    image = cv2.resize(p00.image(frame), (640, 360))
    profile.save("me.profile")

    def start(seconds, command="point", **environment):
        write_video(
            "clip.mp4",
            (cv2.add(image, (n % 3,) * 4) for n in range(10 * seconds)),
            list(range(0, 1000 * seconds, 100)),
            quality=10,
        )
        options = [
            "--source",
            "clip.mp4",
            "--profile",
            "me.profile",
            "--setup",
            write("s.toml", SETUP),
            "--model",
            TWIN,
        ]
        return subprocess.Popen(
            [*COMMAND, command, *options],
            env=os.environ | environment,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start, p00.targets_px[frame]


@pytest.mark.parametrize("scaling", ["1", "1.6"])
def test_a_clip_moves_the_real_pointer_and_ends(xvfb, pointing, scaling):
    other, (start, target) = OtherProgram(), pointing
    with start(2, QT_SCALE_FACTOR=scaling) as process:
        assert process.wait(60) == 0, process.stderr.read()
    assert other.pointer() == pytest.approx(target, abs=130)
    assert other.buttons() == []


def wait_for(condition):
    deadline = time.monotonic() + 40
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_switches_click_and_it_comes_back_after_a_crash(xvfb, pointing):
    Settings(trigger="switch", fine="off").save()
    other, (start, _) = OtherProgram(), pointing
    with start(60) as process:
        wait_for(lambda: other.pointer() != (640, 400))
        for kind in (X.KeyPress, X.KeyRelease):
            xtest.fake_input(other.display, kind, other.display.keysym_to_keycode(XK.XK_F8))
        assert wait_for(other.buttons)[0][:2] == (True, 1)
        os.kill(int(subprocess.check_output(["pgrep", "-P", str(process.pid)])), signal.SIGKILL)
        assert "starting it again" in process.stderr.readline()
        other.root.warp_pointer(1200, 20)
        wait_for(lambda: other.pointer() != (1200, 20))
        other.buttons()
        subprocess.run([*COMMAND, "point", "--press"], check=True)
        assert wait_for(other.buttons)[0][:2] == (True, 1)
        subprocess.run([*COMMAND, "point", "--quit"], check=True)
        assert process.wait(20) == 0


def test_a_carers_flags_and_panel_reach_the_running_pointer(xvfb, pointing):
    other, (start, _) = OtherProgram(), pointing

    def tell(*flags):
        done = subprocess.run([*COMMAND, "point", *flags], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def shown():
        windows = other.root.query_tree().children
        sizes = [(w, w.get_geometry()) for w in windows if w.get_attributes().map_state]
        return [box for _, box in sizes if 50 < box.width < 1280]

    def press(x, y):
        other.root.warp_pointer(x, y)
        for kind in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(other.display, kind, 1)
        other.display.sync()

    with start(90) as process:
        wait_for(lambda: other.pointer() != (640, 400))
        assert "Changed" in tell("--set", "trigger=switch", "--set", "fine=off")
        tell("--pause")
        tell("--press")
        assert other.buttons() == []
        tell("--resume")
        tell("--press")
        assert wait_for(other.buttons)[0][:2] == (True, 1)
        other.root.warp_pointer(900, 100)
        (handle,) = wait_for(shown)
        press(handle.x + 10, handle.y + 10)
        (panel,) = wait_for(lambda: [box for box in shown() if box.height > 300])
        assert panel.height < 560
        tell("--quit")
        assert process.wait(20) == 0


def test_a_click_on_talks_page_stays_there_and_its_call_outlives_a_kill(xvfb, pointing):
    other, (start, _) = OtherProgram(), pointing
    calling = data_folder() / "calling"

    def has_called():
        other.root.warp_pointer(1150, 80)
        for kind in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(other.display, kind, 1)
        other.display.sync()
        time.sleep(0.5)
        return calling.exists()

    def is_covered():
        pixel = other.root.get_image(640, 250, 1, 1, X.ZPixmap, 0xFFFFFF).data
        return bytes(pixel[:3]) == bytes.fromhex(BACKDROP[1:])[::-1]

    with start(120, "talk") as process:
        wait_for(is_covered)
        wait_for(has_called)
        assert other.buttons() == []
        os.kill(int(subprocess.check_output(["pgrep", "-P", str(process.pid)])), signal.SIGKILL)
        wait_for(lambda: calling.read_text() == "sounding")
        without_desktop = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        subprocess.run([*COMMAND, "talk", "--quiet"], check=True, env=without_desktop)
        wait_for(lambda: not calling.exists())
        subprocess.run([*COMMAND, "talk", "--quit"], check=True)
        assert process.wait(20) == 0


def test_a_menu_item_is_picked_in_a_real_editor(xvfb, p00):
    if not (shutil.which("mousepad") and shutil.which("openbox") and shutil.which("xdotool")):
        pytest.skip("needs Mousepad, Openbox and xdotool")
    script = HERE.parents[1] / "benchmarks/editor.py"
    command = [sys.executable, script, p00.folder, "--model", TWIN, "--tries", "3"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    times_s = json.loads(done.stdout.splitlines()[-1])["times_s"]
    assert times_s.count(None) <= 1


def test_bad_input_is_one_message_and_no_restart(xvfb):
    done = subprocess.run(
        [*COMMAND, "point", "--source", "gone.mp4"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (1, "gazeline: gone.mp4 does not exist.\n")


def test_the_chessboard_window_takes_its_own_photos(xvfb, data):
    boards = [cv2.imread(str(path)) for path in sorted((data / "chessboards").glob("*.jpg"))]
    write_video(
        "boards.mp4", [board for board in boards for _ in range(2)], list(range(0, 5200, 200))
    )
    subprocess.run([*COMMAND, "setup", "camera", "--source", "boards.mp4"], check=True)
    assert home.saved_setup().camera.matrix[0][0] == pytest.approx(536, abs=8)
