"""Lone eyes get a partner, and eyes without a face a rendered one."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import write

from gazeline import GazelineError, Tracker
from gazeline.geometry.normalise import FACE
from gazeline.learn.datasets.reading import Options
from gazeline.learn.evaluation.experiment import load
from gazeline.learn.rendering import face
from gazeline.model.runtime import Model


@pytest.fixture(scope="module")
def faces(data, tmp_path_factory):
    from gazeline.learn.rendering.dataset import render_people

    folder = tmp_path_factory.mktemp("faces")
    render_people(data / "head-model", folder, 20, looks=20, seed=0, cores=1)
    return folder


@pytest.fixture
def eyes_alone(data):
    Path("alone").mkdir()
    Path("alone/p10.npz").symlink_to(data / "mpiigaze-eyes/p10.npz")
    return Path("alone")


def test_a_lone_eye_gets_the_nearest_partner_of_its_day_and_is_never_scored():
    eyes = [  # frame, is_right, pitch in degrees
        ("a/1", False, 0),
        ("a/1", True, 0),
        ("a/2", False, 10),
        ("a/3", True, 12),
        ("a/4", True, 30),
        ("b/5", True, 10),
    ]
    frames, is_right, pitch_deg = map(np.array, zip(*eyes, strict=True))
    Path("eyes").mkdir()
    np.savez(
        "eyes/p.npz",
        image=np.arange(6, dtype=np.uint8)[:, None, None] * np.ones((36, 60), np.uint8),
        gaze_2018=np.radians(np.c_[pitch_deg, np.zeros(6)]),
        head=np.zeros((6, 2)),
        scale=np.ones(6),
        is_right=is_right,
        frame=frames,
    )
    samples = load([Path("eyes")], Options(), "two_eyes", None)
    shown = {name: [patch[0, 0] for patch in own] for name, own in samples.patches().items()}
    assert shown == {"left": [0, 2], "right": [1, 3]}
    assert np.degrees(samples.table["gaze_rad"][:, 0]) == pytest.approx([0, 11])
    assert samples.table["listed"].tolist() == [1, 0]


def test_the_tracker_reads_a_rendered_faces_pose(data):
    head, rng, tracker = face.load_head(data / "head-model"), np.random.default_rng(0), Tracker()
    vertices_mm, pairs = face.in_own_frame(head.mean_mm), []
    for head_rad in np.radians(rng.uniform(-22, 22, (25, 2))):
        image = face.render_face(
            head, vertices_mm, face.random_reflectance(head, rng), None, head_rad, rng
        )
        assert image.shape == FACE.size_px
        sample = tracker.process(
            cv2.copyMakeBorder(image, *[60] * 4, cv2.BORDER_CONSTANT, value=90)
        )
        pairs += [(head_rad, sample.head_rad[:2])] if sample.head_rad else []
    truth, found = np.array(pairs).transpose(1, 2, 0)
    assert len(pairs) > 15
    assert all(np.corrcoef(truth[axis], found[axis])[0, 1] > 0.85 for axis in range(2))


def test_eyes_borrow_a_face_at_their_head_pose(eyes_alone, faces):
    samples = load([eyes_alone, faces], Options(), "face", None)
    lent_rad = samples.datasets[1].rows["head_rad"][samples.table["rows"][:, 2], 2]
    assert np.degrees(np.abs(lent_rad - samples.table["head_rad"]).mean()) < 4
    assert samples.people == ["p10"]
    with pytest.raises(GazelineError, match="show no gaze"):
        load([faces], Options(), "face", None)


def test_i2dnet_trains_on_them_and_says_what_it_saw(gazeline, eyes_alone, faces):
    gazeline("train", "i2dnet-small", eyes_alone, faces, "--steps", 3, "--batch", 8, "-o", "run")
    manifest = Model("run/model.zip").manifest
    assert manifest.training_data[1:] == ["rendered faces"] and manifest.may_lack_face


def test_a_wrong_head_model_is_named(gazeline):
    write("model/head.npz", "not arrays")
    gazeline("render", "model", "-o", "faces", fails_with="head.npz")
