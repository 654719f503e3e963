"""What release 0.1.0 saved still opens. Its own commands made the files, from no private data."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import hopper, rows

from gazeline import Profile, Setup, Tracker
from gazeline.cli.study import settle_plan
from gazeline.core.files import data_folder
from gazeline.interact.settings import Settings

SAVED = Path(__file__).with_name("fixtures") / "release-0.1.0"


def test_a_setup():
    screen = Setup.load(SAVED / "setup.toml").known_screen()
    camera_mm = -screen.translation_mm @ screen.rotation
    assert camera_mm == pytest.approx((265.6, 306.9, 0), abs=0.1)


def test_the_pointers_settings():
    data_folder().mkdir()
    shutil.copy(SAVED / "pointer.json", Settings.path())
    assert Settings.load() == Settings(dwell_s=1.2, fine="head", eyes="left", camera=1)


def test_a_recording_with_its_marker_and_screen(gazeline):
    gazeline("export", SAVED / "gaze.csv", "--to", "bids", "-o", "bids")
    stem = "bids/sub-01/beh/sub-01_task-gaze_events"
    assert Path(f"{stem}.tsv").read_text().splitlines()[-1] == "0.400000\t0\ttrial 1"
    screen = json.loads(Path(f"{stem}.json").read_text())["StimulusPresentation"]
    assert screen["ScreenResolution"] == [1920, 1080]
    gazeline("export", SAVED / "gaze.csv", "--to", "openface", "-o", "of.csv")
    assert [row["success"] for row in rows("of.csv")] == ["1"] * 12


def test_a_study_reports_and_can_go_on(gazeline):
    folder = Path(shutil.copytree(SAVED / "study", "study"))
    assert "mouse: 100.0% of 2 trials, 0.60 s" in gazeline("study", "report", folder).out
    plan = settle_plan(folder, {"trials": 3})
    assert (plan.systems, plan.dwell_s) == (("mouse",), 0.8)


def test_a_model_gives_that_releases_gaze():
    """A tiny one, with a stretch and without lids."""
    sample = Tracker(model=SAVED / "model.zip").process(hopper())
    assert sample.gaze_rad == pytest.approx((-0.1661, 0.0162), abs=1e-3)
    assert sample.left.openness > 0.5


def test_a_profile_opens_whole_and_refits():
    """Its eyes are drawn, and it was made with a model that is gone."""
    profile = Profile.load(SAVED.with_name("version-1.profile"))
    assert (len(profile.looks), profile.method) == (6, "process")
    assert profile.setup.screen.size_px == (1280, 800)
    assert profile.looks[1].target_mm == pytest.approx((0, 52.75, 0), abs=0.01)
    tracker = Tracker(profile=profile)
    assert tracker.profile.model == tracker.model.identity != profile.model
    assert np.degrees(np.linalg.norm(tracker.correction.left_out_rad(), axis=1)).mean() < 6
    assert tracker.process(hopper()[60:348]).status == "ok"
