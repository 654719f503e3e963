import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from gazeline.geometry.angles import MIRROR
from gazeline.learn.evaluation.experiment import load
from gazeline.learn.presets import PRESETS, Recipe
from gazeline.learn.rendering import eye, eyeball, raster
from gazeline.learn.rendering.assets import load_assets
from gazeline.learn.rendering.light import random_light
from gazeline.learn.rendering.person import random_person
from gazeline.model.inputs import as_blob
from gazeline.model.runtime import Model


@pytest.fixture(scope="module")
def assets(data):
    return load_assets(data / "eye-model")


def columns(folder):
    files = [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
    return {key: np.concatenate([arrays[key] for arrays in files]) for key in files[0]}


def test_the_nearer_triangle_wins_and_values_are_blended():
    corners = [[0, 0], [8, 0], [0, 8]]
    points = np.array([[*corner, depth] for depth in (5, -5) for corner in corners], float)
    values = np.array([[9], [9], [9], [0], [8], [16]], float)
    depth, blended = raster.rasterise(points, values, np.array([[3, 4, 5], [0, 1, 2]]), 8, 8)
    assert (depth[1, 2], blended[1, 2]) == pytest.approx((-5, 2 + 2 * 1))
    assert depth[7, 7] == raster.FAR_MM


@given(st.floats(0, 1.5))
def test_the_cornea_refracts_by_snells_law(angle_rad):
    normal = np.array([np.sin(angle_rad), 0, -np.cos(angle_rad)])
    ray = eyeball.refracted(normal[:, None])[:, 0]
    assert np.linalg.norm(ray) == pytest.approx(1)
    assert 1.376 * np.linalg.norm(np.cross(ray, normal)) == pytest.approx(np.sin(angle_rad))


@given(st.integers(0, 10**6), st.floats(-0.5, 0.3), st.floats(-0.5, 0.5))
def test_anyones_lids_close_in_step_with_a_blink(assets, seed, pitch_rad, yaw_rad):
    rng = np.random.default_rng(seed)
    person, light = random_person(assets, rng), random_light(rng, np.zeros(2))
    pose = eye.Pose(np.array([pitch_rad, yaw_rad]), np.radians([8, 0]), 0, 0, 2)
    wide, half, shut = (
        eye.render_eye(assets, person, replace(pose, closure=closure), light, rng)[1]
        for closure in (0, 0.5, 1)
    )
    assert 0.05 < wide < 0.65
    assert half == pytest.approx(wide / 2, abs=0.04)
    assert shut < 0.02


def test_a_network_that_learned_from_real_eyes_agrees_with_the_labels(gazeline, data, rendered):
    """Every shipped model has seen rendered eyes, so the judge is trained here."""
    gazeline(
        "train", "deanet-small", data / "mpiigaze-eyes", "--one-eye", "--steps", 400, "-o", "run"
    )
    model, eyes = Model("run/model.zip"), columns(rendered)
    features = model.encoder(as_blob(eyes["image"]), eyes["head"])
    first = np.arange(len(features))
    second = first // 32 * 32 + (first + 6) % 32  # the same person's same eye
    is_open = (eyes["closure"][first] == 0) & (eyes["closure"][second] == 0)
    seen = model.differential(features[first], features[second])[is_open]
    true = (eyes["gaze_2018"][first] - eyes["gaze_2018"][second])[is_open]
    for axis in range(2):
        assert np.corrcoef(seen[:, axis], true[:, axis])[0, 1] > 0.6


def test_both_eyes_converge_on_a_target_and_the_looks_cover_every_side(rendered):
    eyes = columns(rendered)
    left, right = np.degrees([eyes["gaze_2018"][::2], eyes["gaze_2018"][1::2] * MIRROR])
    assert (eyes["is_right"].reshape(-1, 2) == [False, True]).all()
    assert np.abs(left - right).mean() < 0.5  # each eye's view is aimed at the camera too
    assert ((left > 15).mean(axis=0) > 0.03).all()
    assert ((left < -15).mean(axis=0) > 0.03).all()
    assert 0.02 < (eyes["closure"] == 1).mean() < 0.08


def test_the_papers_networks_get_both_eyes_and_no_blinks(rendered):
    recipe = Recipe(preset="deanet-small")
    samples = PRESETS["deanet-small"].takes(load([rendered], recipe.options, "two_eyes", "2014"))
    assert len(samples) == (columns(rendered)["closure"][::2] == 0).sum()
    assert samples[:1].patches().keys() == {"left", "right"}


def test_a_run_is_the_same_on_any_number_of_cores_and_goes_on(gazeline, data, rendered):
    command = "render", data / "eye-model", "-o", "eyes", "--looks", 16, "--seed", 7
    gazeline(*command, "--people", 2, "--threads", 2)
    first = Path("eyes/r7-00000.npz")
    written = first.stat().st_mtime_ns
    gazeline(*command, "--people", 3, "--threads", 1)
    assert first.stat().st_mtime_ns == written
    assert (columns(Path("eyes"))["image"] == columns(rendered)["image"][:96]).all()
    gazeline(*command[:-1], 8, fails_with="another --seed")


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("mean_mm", lambda values: values / 1000, "not in mm"),
        ("triangles", lambda values: values + 1, "from 0 to 871"),
        ("uv", lambda values: values[:100], "shape"),
        ("eyeball", None, "512x512"),
    ],
)
def test_a_faulty_eye_model_is_refused(gazeline, data, key, change, message):
    shutil.copytree(data / "eye-model", "mine", copy_function=shutil.copyfile)
    mesh = dict(np.load("mine/eye-region.npz"))
    if change:
        np.savez("mine/eye-region.npz", **mesh | {key: change(mesh[key])})
    else:
        cv2.imwrite("mine/eyeball/brown.jpg", np.zeros((64, 64), np.uint8))
    gazeline("render", "mine", "-o", "eyes", fails_with=message)


def test_wrong_folders_are_refused_before_anything_is_written(gazeline, data):
    gazeline("render", data / "videos", "-o", "eyes", fails_with="must hold eye-region.npz")
    assert not Path("eyes").exists()
    gazeline(
        "render", data / "eye-model", "-o", write("mine/a.npz", "x").parent, fails_with="other"
    )
    assert [path.name for path in Path("mine").iterdir()] == ["a.npz"]
