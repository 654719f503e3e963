import json
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, SETUP, looking_at, rows, tick_of, write
from Xlib import XK, X, display
from Xlib.ext import xtest

from gazeline import Tracker
from gazeline.interact.flow import Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button, Text, Title
from gazeline.study import openface_nn_style, systems
from gazeline.study.outside import OutsideTracker
from gazeline.study.plan import Plan
from gazeline.study.results import Results
from gazeline.study.sitting import Hands, Sitting, make_systems


def words_of(view):
    return view.find(Title), view.find(Text)


class Participant:
    """Uses the mouse, on simulated time."""

    def __init__(self, **design):
        plan = Plan(**{"systems": ("mouse",), "trials": 3, "forms": False} | design)
        self.results = Results(Path())
        if not self.results.spectacles():
            self.results.add("participants", participant="P01")
        stage = Stage(Tracker(write("setup.toml", SETUP)))
        self.sitting = Sitting(
            stage, plan, self.results, "P01", make_systems(plan, stage.tracker, stage.tracker, None)
        )
        self.time_s = 0

    def do(self, duration_s=0.1, **hands):
        for _ in range(round(10 * duration_s)):
            self.time_s += 0.1
            self.view = self.sitting.step(tick_of(looking_at(self.time_s, None)), Hands(**hands))
        return self.view

    def blue(self):
        while not (lit := [button for button in self.do().all(Button) if button.tone == "blue"]):
            pass
        return lit[0].box.centre


def test_a_hit_a_press_outside_and_a_miss_are_on_disk_at_once_and_it_resumes():
    one = Participant()
    x, y = one.blue()
    one.do(pressed=True, cursor=((x + 430) % 1280, y))
    one.do(1, cursor=(x, y))
    assert "green" in [button.tone for button in one.do(pressed=True, cursor=(x, y)).all(Button)]
    one.blue()
    one.do(10.1)
    assert [(row["time_s"], row["presses_outside"]) for row in rows("trials.csv")] == [
        ("1.2", "1"),
        ("", "0"),
    ]
    assert len(rows("presses.csv")) == 2
    third, again = one.blue(), Participant()
    assert again.blue() == third
    again.do(pressed=True, cursor=third)
    assert again.do(4) is None
    assert [row["trial"] for row in rows("trials.csv")] == ["1", "2", "3"]


def test_dwell_stands_in_and_the_quick_test_names_a_size():
    one = Participant(select="dwell", grids=(3, 4, 5), trials=2)
    for _ in range(4):
        one.do(1.2, cursor=one.blue())
    while one.do():
        pass
    assert "Targets of 7.2 x 4.5 cm or larger" in one.sitting.outcome()
    assert float(rows("trials.csv")[0]["time_s"]) == pytest.approx(1, abs=0.15)


def test_the_forms_by_gaze_with_the_studys_own_wording():
    write("questions.toml", 'sus_1 = "Ma question"')
    one, asked = Participant(trials=1, forms=True), set()
    one.do(pressed=True, cursor=one.blue())
    one.do(0.7)
    while Title("Any comments?") not in (view := one.view).things:
        asked.add(view.find(Text).text)
        buttons = {button.key: button for button in view.all(Button)}
        wanted = buttons.get("30") or buttons.get("25") or buttons["4"]
        one.sitting._steering = systems.RealMouse()  # the cursor plays the gaze
        one.do(1, cursor=(640, 100))
        while words_of(one.do(cursor=wanted.box.centre)) == words_of(view):
            pass
    one.do(typed="=okay!\b\r")
    (form,) = one.results.forms()
    assert (form.tlx, form.sus, form.comment) == (30, 50, "=okay")
    assert "Ma question" in asked


def test_an_outside_tracker_sends_points_or_angles():
    stage = Stage(Tracker(write("setup.toml", SETUP)))
    with closing(OutsideTracker(0)) as outside, socket.socket(type=socket.SOCK_DGRAM) as sender:
        system = systems.Outside(outside)
        moment = Moment(time_s=0, tick=tick_of(looking_at(0, None)))
        next(system.prepare(stage, 3))
        for datagram, point in (
            (b"\xff junk", None),
            (b"nan 1", None),
            (b"angles 0 5", (874.5, 400)),
            (b"STREAM_DATA 9 10 20", (10, 20)),
            (b"3.5,4", (3.5, 4)),
        ):
            sender.sendto(datagram, ("127.0.0.1", outside.port))
            assert system.marker(moment) == (point and pytest.approx(point, abs=0.1))


def test_the_baselines_path_latency_and_network():
    assert [block + 1 for block in openface_nn_style.spiral(3)] == [1, 2, 3, 6, 9, 8, 7, 4, 5]
    rng = np.random.default_rng(0)
    times = np.arange(0, 26, 1 / 30)
    stops = rng.uniform(0, 900, (9, 2))
    angles = openface_nn_style.along_path(times - 0.3, stops) / 3000
    assert openface_nn_style.latency_s(times, angles, stops) == pytest.approx(0.3)
    blocks = (angles[:, 0] > 0.15).astype(int)
    assert np.mean(openface_nn_style.classifier_of(angles, blocks)(angles) == blocks) > 0.98


def test_the_command_with_a_real_window_mouse_and_space_bar(xvfb):
    desk = display.Display()

    def press_in(x, y):
        xtest.fake_input(desk, X.MotionNotify, x=x, y=y)
        for kind in (X.KeyPress, X.KeyRelease):
            xtest.fake_input(desk, kind, desk.keysym_to_keycode(XK.XK_space))
        desk.sync()

    options = ["--system", "mouse", "--trials", "3", "--no-forms", "--spectacles"]
    with subprocess.Popen(
        [*COMMAND, "study", "run", "study", *options], stdout=subprocess.PIPE, text=True
    ) as process:
        deadline = time.monotonic() + 90
        while process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.2)
            for x, y in ((x, y) for x in (213, 640, 1066) for y in (133, 400, 666)):
                blue, _, red = (
                    desk.screen().root.get_image(x, y + 80, 1, 1, X.ZPixmap, 0xFFFFFF).data[:3]
                )
                if blue > 200 and red < 50:
                    press_in(x, y)
        process.kill()
        assert "mouse: 3 of 3" in process.stdout.read()
    assert rows("study/participants.csv") == [{"participant": "P01", "spectacles": "yes"}]
    refused = subprocess.run(
        [*COMMAND, "study", "run", "study", "--trials", "9"], capture_output=True, text=True
    )
    assert "other trials" in refused.stderr


def test_the_replay_user_goes_through_every_camera_system(gazeline, p00):
    from selection import simulate

    simulate(
        p00,
        Plan(
            systems=("gazeline", "uncalibrated", "webgazer-style", "openface-nn-style"),
            trials=4,
            forms=False,
        ),
        Path("study"),
        rate_hz=6,
    )
    gazeline("study", "report", "study")
    found = json.loads(Path("study/report.json").read_text())["systems"]
    assert found["gazeline"]["success_rate"] == 1
    assert min(system["success_rate"] for system in found.values()) >= 0.25
    assert {row["system"] for row in rows("study/calibrations.csv")} == set(found) - {
        "uncalibrated"
    }
