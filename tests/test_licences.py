"""Whoever may not use the non-commercial weights can keep clear of them."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from helpers import SETUP, hopper, write

from gazeline import Tracker
from gazeline.learn.datasets import mpiifacegaze
from gazeline.model.runtime import WEIGHTS


@pytest.fixture
def weights_opened(monkeypatch):
    names, start = set(), zipfile.ZipFile.__init__

    def note(archive, file, *others, **options):
        if isinstance(file, Path) and file.parent == WEIGHTS:
            names.add(file.stem)
        start(archive, file, *others, **options)

    monkeypatch.setattr(zipfile.ZipFile, "__init__", note)
    return names


def test_the_free_model_calibrates_and_tracks_alone(gazeline, weights_opened, p00, sitting):
    lines = [
        f"{p00.folder / p00.files[n]},{x},{y}\n" for n in sitting[0] for x, y in [p00.targets_px[n]]
    ]
    write("looks.csv", "file,x_px,y_px\n" + "".join(lines))
    options = "--model", "free", "--setup", write("setup.toml", SETUP)
    gazeline("calibrate", "--from", "looks.csv", "-o", "me.profile", *options)
    gazeline("track", p00.folder / p00.files[0], "--profile", "me.profile", *options)
    assert weights_opened == {"free"}


def test_a_model_that_cannot_judge_lids_borrows_only_the_free_one(weights_opened):
    own = shutil.copy(WEIGHTS / "i2dnet-small.zip", "own.zip")
    assert Tracker(model=own).process(hopper()).status == "ok"
    assert weights_opened == {"free"}


@pytest.mark.parametrize(
    ("name", "facts", "licence"),
    [
        ("our-lab", None, "as that of our-lab"),
        ("our-lab", {"licence": "CC0"}, "CC0"),
        ("MPIIFaceGaze", None, "CC BY-NC-SA 4.0"),
    ],
)
def test_a_layout_proves_no_licence(name, facts, licence):
    write(f"{name}/anna/anna.txt", "")
    Path(name, "anna/Calibration").mkdir()
    if facts:
        write(f"{name}/dataset.json", json.dumps(facts))
    assert mpiifacegaze.describe(Path(name)).licence == licence
