import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import eye_places_px, hopper
from msgspec.structs import replace

from gazeline import GazelineError, Tracker
from gazeline.model.runtime import Model


def with_inputs(**changes):
    with zipfile.ZipFile(Model("free").path) as old, zipfile.ZipFile("new.zip", "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        manifest["inputs"] |= changes
        new.writestr("manifest.json", json.dumps(manifest))
        for name in set(old.namelist()) - {"manifest.json"}:
            new.writestr(name, old.read(name))
    return Model("new.zip")


@pytest.mark.parametrize(("contrast", "is_the_same"), [("equalised", True), ("as_cut", False)])
def test_the_manifest_says_how_patches_are_prepared(contrast, is_the_same):
    patch = np.random.default_rng(0).integers(0, 100, (36, 60), np.uint8)
    features = with_inputs(contrast=contrast).encode({"eye": [patch, 2 * patch]}, np.zeros((2, 2)))
    assert np.allclose(*features, atol=1e-4) == is_the_same


@pytest.mark.parametrize("step", [{"contrast": "clahe"}, {"sharpen": 2}])
def test_a_preparation_that_is_not_known_is_refused(step):
    with pytest.raises(GazelineError, match="newer Gazeline"):
        with_inputs(**step)


@pytest.mark.parametrize(("model", "limit_deg"), [("deanet-small", 4), ("i2dnet-small", 4)])
def test_the_shipped_paper_models_follow_the_gaze(p00, sitting, model, limit_deg):
    """They have seen p00, so this is no score. The screen's middle would be 8° off."""
    tracker = Tracker(p00.setup, model=model)
    p00.calibrate(tracker, {n: p00.image(n) for n in sitting[0]}).save("me.profile")
    tracker = Tracker(profile="me.profile", model=model)
    errors = [p00.error_deg(n, tracker.process(p00.image(n)).screen_px) for n in sitting[1][:30]]
    assert np.mean(errors) < limit_deg


@pytest.mark.parametrize("model", ["deanet-small", "i2dnet-small"])
def test_they_refit_any_profile_and_answer_with_an_eye_hidden(p00, sitting, profile, model):
    tracker, errors = Tracker(profile=profile, model=model), {False: [], True: []}
    for n in sitting[1][:20]:
        image = p00.image(n)
        errors[False].append(p00.error_deg(n, tracker.process(image).screen_px))
        cv2.circle(image, eye_places_px(image)[n % 2].tolist(), 34, (120, 140, 180), -1)
        errors[True].append(p00.error_deg(n, tracker.process(image).screen_px))
    assert np.mean(errors[False]) < 3 and np.mean(errors[True]) < 4.5


def test_a_model_that_needs_the_face_says_so(profile):
    model = Model("i2dnet-small")
    model.manifest = replace(model.manifest, may_lack_face=False)
    with pytest.raises(GazelineError, match="whole face"):
        Tracker(profile=profile, model=model)


def test_deanet_never_passes_off_another_models_gaze(p00, sitting):
    tracker = Tracker(p00.setup, model="deanet-small")
    p00.calibrate(tracker, {n: p00.image(n) for n in sitting[0]})
    tracker.use(None)
    with pytest.raises(GazelineError, match="needs a profile"):
        tracker.process(hopper())
    with pytest.raises(GazelineError, match="cannot track everyone"):
        Tracker(model="deanet-small", people="all")


def test_trackers_made_on_several_threads_leave_standard_error_working():
    script = """
import os, concurrent.futures, gazeline
list(concurrent.futures.ThreadPoolExecutor(8).map(lambda _: gazeline.Tracker(), range(24)))
os.write(2, b"still here")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ)
    assert done.stderr == b"still here"


@pytest.mark.parametrize("member", ["encoder", "absolute", "quality", "lids"])
def test_a_model_with_a_wrong_graph_is_damaged(member):
    with zipfile.ZipFile(Model("free").path) as old, zipfile.ZipFile("bad.zip", "w") as new:
        wrong = old.read("absolute.onnx" if member in ("quality", "encoder") else "quality.onnx")
        for name in old.namelist():
            new.writestr(name, wrong if name == f"{member}.onnx" else old.read(name))
    with pytest.raises(GazelineError, match="damaged"):
        Model("bad.zip")


def test_a_model_with_zeroed_bytes_is_damaged():
    packed = zipfile.ZipFile("packed.zip", "w", zipfile.ZIP_DEFLATED)
    with zipfile.ZipFile(Model("free").path) as old, packed:
        for name in old.namelist():
            packed.writestr(name, old.read(name))
    whole = Path("packed.zip").read_bytes()
    for start in (0, 60, 400, len(whole) // 2, len(whole) - 300):
        Path("bad.zip").write_bytes(whole[:start] + bytes(200) + whole[start + 200 :])
        with pytest.raises(GazelineError, match="damaged"):
            Model("bad.zip")
