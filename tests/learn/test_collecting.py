from pathlib import Path

import numpy as np
import pytest
from helpers import SETUP, rows, write
from replay import ReplayUser

from gazeline import Tracker
from gazeline.interact.collecting import collect
from gazeline.interact.flow import Moment, Runner
from gazeline.interact.stage import Stage
from gazeline.interact.view import Target, Text
from gazeline.learn.datasets.prepare import prepare
from gazeline.learn.datasets.reading import Options
from gazeline.model.runtime import Model


def list_of(person, frames, targets_px=None):
    targets_px = person.targets_px[frames] if targets_px is None else targets_px
    lines = [
        f"{person.folder / person.files[n]},{x},{y}\n"
        for n, (x, y) in zip(frames, targets_px, strict=True)
    ]
    return write("looks.csv", "file,x_px,y_px\n" + "".join(lines))


@pytest.fixture
def run(gazeline):
    words = ["collect", "mine", "--setup", write("setup.toml", SETUP), "--person"]
    return lambda name, looks, **more: gazeline(*words, name, "--from", looks, **more).err


def test_collect_train_and_track(gazeline, run, data, p00):
    said = run("ann", list_of(p00, np.arange(0, 300, 2)))
    assert said.startswith("This stores small grey pictures")
    assert Path("mine/ann.npz").stat().st_mode & 0o077 == 0
    gazeline("train", "own", "mine", "--steps", 60, "--batch", 32, "-o", "run")
    manifest = Model("run/model.zip").manifest
    assert manifest.training_people == ["ann"] and "NC" not in manifest.licence
    gazeline("track", data / "videos/one-face.mp4", "--model", "run/model.zip", "-o", "gaze.csv")
    assert np.mean([row["status"] == "ok" for row in rows("gaze.csv")]) > 0.8


def test_labels_agree_with_the_datasets_own_and_a_second_sitting_is_added(run, data, p00):
    frames = np.arange(40)
    targets_px = p00.targets_px[frames]
    targets_px[-1] = (1280, 800) if targets_px[-1, 0] < 640 else (0, 0)
    assert "1 looks that missed" in run("ann", list_of(p00, frames[20:], targets_px[20:]))
    run("ann", list_of(p00, frames[:20]))
    mine = prepare(Path("mine"), Options()).rows
    theirs = prepare(data / "MPIIFaceGaze", Options()).rows
    assert len(mine) == 39 and len(set(mine["day"])) == 10
    names = p00.files[[*frames[20:-1], *frames[:20]]]
    theirs = theirs[[theirs["name"].tolist().index(name) for name in names]]
    is_seen = mine["has"][:, :2]
    ours, known = (np.degrees(one["gaze_rad"][:, :2][is_seen]) for one in (mine, theirs))
    assert all(np.corrcoef(ours[:, axis], known[:, axis])[0, 1] > 0.97 for axis in range(2))
    assert np.abs(ours - known).mean() < 3
    assert np.corrcoef(mine["eyes"][is_seen].ravel(), theirs["eyes"][is_seen].ravel())[0, 1] > 0.7


def test_wrong_labels_and_repeats_are_not_stored(run, p00):
    frames = np.arange(14)
    shuffled_px = np.random.default_rng(0).permutation(p00.targets_px[frames])
    run("ann", list_of(p00, frames, shuffled_px), fails_with="do not follow")
    assert not Path("mine/ann.npz").exists()
    run("ann", list_of(p00, frames))
    run("ann", list_of(p00, frames), fails_with="already holds")


def test_bad_names_and_files_are_refused_before_anything_is_read(run):
    run("../ann", "none.csv", fails_with="cannot name a file")
    write("mine/ann.npz", "notes")
    run("ann", "none.csv", fails_with="ann.npz")
    assert Path("mine/ann.npz").read_text() == "notes"


def test_the_window_says_what_it_stores_and_then_gathers(p00):
    user, stage, looks = ReplayUser(p00, rate_hz=10), Stage(Tracker(p00.setup)), []
    runner = Runner(collect(stage, "Only eyes.", 6, looks))
    assert "Only eyes." in runner.view.find(Text).text
    while not runner.is_finished:
        if dot := runner.view.find(Target):
            user.look_at(dot.point, retry_s=9)
        frame = user.frame()
        tick = stage.tracker.observe(frame.picture, frame.time_s)
        runner.step(Moment(time_s=frame.time_s, tick=tick))
    assert runner.result and len(looks) >= 5
