"""The carer's flags, the panel, and the camera's delay."""

import subprocess
import sys
from pathlib import Path

import pytest

from gazeline.interact.settings import Settings

PANEL = """
import sys
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from made_up_user import MadeUpRig
from gazeline.app import desktop
from gazeline.app.controls import Controls
from talk_rig import noted_talk
from gazeline.app.window import Window
from gazeline.interact.view import Caption, Target
from gazeline.talk.conductor import TalkAlone
from gazeline.sources.live import Outage

rig = MadeUpRig()
window = Window(desktop.monitor_named(None), (1280, 800), True)
controls = Controls(rig.controller, noted_talk(rig.stage), window)
panel = controls.panel
controls.hear("panel")
for _ in range(2):
    panel.buttons["pause"].click()
    controls.step(Outage("<b>Camera 0</b> stopped."))
    print(panel.buttons["pause"].text(), rig.controller.is_paused)
print(panel.words.text())
QTest.keyClick(panel.boxes["dwell_s"], Qt.Key.Key_Down)
panel.buttons["recentre"].click()
print(controls.step(rig.tick()).find(Target).point, panel.isVisible())

controls = Controls(TalkAlone(rig.stage, talk := noted_talk(rig.stage), print), talk, window)
controls.hear("panel")
print(len(controls.step(rig.tick()).things))
sys.modules[Controls.__module__].LEFT_ALONE_S = 0
print(controls.step(rig.tick()).find(Caption).title)
"""
DELAY = """
import time
import numpy as np
from on_desktop import watching
from gazeline.app.camera_delay import measure_delay_s
from gazeline.core.picture import Picture
from gazeline.interact.view import Filling
from gazeline.sources.frame import Frame

shown = [(0, 0)]
watching(lambda view: shown.append((time.perf_counter(), view.find(Filling).image.max())))

def camera(gain):
    while True:
        time.sleep(0.02)
        now_s = time.perf_counter()
        light = [level for time_s, level in shown if time_s < now_s - 0.2][-1]
        yield Frame(Picture.of(np.full((48, 64, 3), 90 + gain * light, np.uint8)), now_s)

print(measure_delay_s(camera(0.04), None), measure_delay_s(camera(0), None))
"""


@pytest.fixture
def run_with_qt(monkeypatch):
    root = Path(__file__).parents[2]
    monkeypatch.setenv("PYTHONPATH", f"{root / 'tests'}:{root / 'benchmarks'}")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    return lambda script: subprocess.check_output([sys.executable, "-c", script], text=True)


def test_the_panel_pauses_says_what_it_sees_changes_a_setting_and_recentres(run_with_qt):
    assert run_with_qt(PANEL).splitlines() == [
        "Resume True",
        "Pause False",
        "<b>Camera 0</b> stopped.",
        "(640.0, 400.0) False",
        "0",  # Talk makes way for the panel,
        "Talk 1 of 3",  # but not once it is left alone
    ]
    assert Settings.load().dwell_s == 1.2


def test_a_cameras_delay_is_found_from_the_screens_light(run_with_qt):
    lit, unlit = run_with_qt(DELAY).split()
    assert (float(lit), unlit) == (pytest.approx(0.23, abs=0.06), "None")


def test_settings_are_set_as_people_type_them(gazeline):
    gazeline(
        "point",
        "--set",
        "Dwell_s = 1,2",
        "--set=fine=OFF",
        "--set=size=large",
        "--set=sounds=on",
        "--set=switch_key=f3",
    )
    assert Settings.load() == Settings(
        dwell_s=1.2, fine="off", size=1.3, sounds=True, switch_key="F3"
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "dwell=1"], "dwell_s"),
        (["--set", "dwell_s=99"], "0.3 to 5"),
        (["--set", "sounds=on", "--set", "eyes=third"], "both, left, right"),
        (["--pause"], "not running"),
        (["--pause", "--resume"], "one thing at a time"),
    ],
)
def test_a_bad_flag_is_named_and_changes_nothing(gazeline, flags, message):
    gazeline("point", *flags, fails_with=message)
    assert not Settings.path().exists()
