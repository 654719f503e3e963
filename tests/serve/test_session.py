import os
import signal
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import psutil
import pytest
from experiment import AREAS, Sitting
from filming import film, frames_of
from helpers import SETUP, rows, write
from people import TWIN

from gazeline import GazelineError, Session
from gazeline.recording.provenance import Measured, Provenance, read_provenance

SCRIPT = """
import sys, time, gazeline
print("top", flush=True)
session = gazeline.Session(sys.argv[1], record="p.csv")
session.mark("go")
print("running", flush=True)
time.sleep(float(sys.argv[2]))
"""


@pytest.fixture
def video(data):
    return data / "videos/speed-720p.mp4"


def test_an_experiment_from_calibration_to_table(gazeline, p00):
    sitting = Sitting(p00, trials=4)
    session = sitting.run(Path(), shrink=2)
    assert len(session.profile.looks) >= 10
    assert 0.3 < sitting.check.accuracy_deg < 3
    gazeline("analyse", "p00.csv", "--areas", write("areas.csv", AREAS), "-o", "out")
    scores = sitting.score(Path("out/trial_areas.csv"))
    assert scores["dwell correlation"] > 0.9
    assert scores["median frames off"] <= 2
    quality = rows("out/quality.csv")
    assert [row["trial"] for row in quality] == ["1", "2", "3", "4"]
    assert float(quality[0]["error_deg"]) == pytest.approx(sitting.check.accuracy_deg, abs=0.01)
    assert not list(Path().rglob("*.profile"))


def test_samples_markers_and_the_wall_clock_agree(video):
    before = datetime.now().astimezone()
    with Session(video, record="p.csv") as session:
        first = session.latest
        marked_s, marked_at = session.mark("=one"), datetime.now().astimezone()
        session.mark(7, time_s=0.25)
        with pytest.raises(GazelineError, match="clock"):
            session.mark("by the wall clock", time.time())
        while session.latest.frame < first.frame + 5:
            time.sleep(0.01)
        last = session.latest
        with pytest.raises(GazelineError, match="screen is unknown"):
            session.calibrate(print)
    markers = [(float(row["time_s"]), row["marker"]) for row in rows("p.markers.csv")]
    assert markers == [(pytest.approx(marked_s, abs=1e-5), "'=one"), (0.25, "7")]
    assert float(rows("p.csv")[last.frame]["time_s"]) == pytest.approx(last.time_s, abs=1e-5)
    known = read_provenance(Path("p.csv"))
    assert known.complete and known.started > before
    assert (marked_at - known.started).total_seconds() == pytest.approx(marked_s, abs=0.2)
    with pytest.raises(GazelineError, match="closed"):
        session.mark("late")


@pytest.mark.parametrize("end", [None, signal.SIGKILL, signal.SIGINT])
def test_a_script_needs_no_guard_and_leaves_no_process(video, end):
    command = [sys.executable, write("script.py", SCRIPT), video, "60" if end else "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as script:
        assert [script.stdout.readline(), script.stdout.readline()] == ["top\n", "running\n"]
        children = psutil.Process(script.pid).children(recursive=True)
        if end == signal.SIGINT:  # as a terminal sends it
            os.killpg(script.pid, end)
        elif end:
            script.send_signal(end)
        assert script.stdout.read() == ""
    assert len(children) == 1
    _, alive = psutil.wait_procs(children, 10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert [row["marker"] for row in rows("p.markers.csv")] == ["go"]
    assert read_provenance(Path("p.csv")).complete == (end != signal.SIGKILL)


def test_bad_input_is_an_error_at_once_and_nothing_is_lost(video):
    write("p.csv", "an earlier participant")
    with pytest.raises(GazelineError, match="already exists"):
        Session(video, record="p.csv")
    with pytest.raises(GazelineError, match="does not exist"):
        Session("none.mp4", record="p.csv", force=True)
    with pytest.raises(GazelineError, match="Camera 77"):
        Session(77, record="p.csv", force=True)
    assert Path("p.csv").read_text() == "an earlier participant"
    assert "session_host" not in str([child.cmdline() for child in psutil.Process().children()])


def test_a_tracker_that_dies_is_not_passed_over(video):
    session = Session(video)
    session._link.process.kill()
    with pytest.raises(GazelineError, match="died"):
        for _ in range(1000):
            time.sleep(0.01)
            session.mark("unheard")
    session.close()


def test_waiting_for_a_fixation(p00, sitting, profile):
    far, near = sitting[0][0], sitting[0][-1]
    video = film(Path("v.mp4"), frames_of(p00, [(0, far), (3, near)], 5, shrink=2))
    with Session(video, profile=profile, model=TWIN) as session:
        assert not session.wait_for_fixation(p00.targets_px[near], timeout_s=0.8)
        assert session.wait_for_fixation(p00.targets_px[near], hold_s=0.5)
        assert session.time_s >= 3.5
        assert not session.wait_for_fixation(p00.targets_px[far], timeout_s=600)
        time.sleep(0.6)
        assert session.latest.status == "no_face"
        with pytest.raises(GazelineError, match="ended"):
            session.validate(print)


def test_a_failed_or_broken_off_calibration_changes_nothing(video, p00, profile):
    def escape(x, y):
        raise KeyboardInterrupt

    with Session(video, profile=profile, model=TWIN) as session:
        with pytest.raises(KeyboardInterrupt):
            session.calibrate(escape)
        with pytest.raises(GazelineError, match="missed the dots"):
            session.calibrate(print, each_s=0.3)
        with pytest.raises(GazelineError, match="in pixels"):
            session.calibrate(print, [(0.5, 0.5)])
        with pytest.raises(GazelineError, match="app extra"):
            session.calibrate()
        with pytest.raises(GazelineError, match="too few points"):  # the face is a stranger's
            session.validate(print, each_s=0.3)
        assert session.latest.screen_px is None
        assert len(session.profile.looks) == len(profile.looks)


def test_our_own_window_shows_the_dots(video, xvfb):
    with Session(video, setup=write("setup.toml", SETUP)) as session:
        assert len(session.calibrate(points_px=[(640, 400)], each_s=1).looks) == 1


def test_a_trials_error_is_that_of_the_calibration_then_in_use():
    kinds = ["calibration", "check", "check", "calibration"]
    known = Provenance(measured=[Measured(kind, 10 * n, n) for n, kind in enumerate(kinds, 1)])
    assert [known.error_deg_at(s) for s in (5, 15, 25, 35, 45)] == [None, 2, 2, 3, 4]
    assert Provenance().error_deg_at(0) is None
