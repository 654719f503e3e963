import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import rows, write
from people import TWIN

from gazeline import GazelineError, Tracker
from gazeline.geometry.angles import error_deg
from gazeline.learn import augment, muon, training
from gazeline.learn.evaluation.estimators import Estimator
from gazeline.learn.evaluation.experiment import load
from gazeline.learn.presets import PRESETS, Recipe, build
from gazeline.model.inputs import as_blob
from gazeline.model.references import from_nearest, nearest_to_grid
from gazeline.model.runtime import Model

torch.set_num_threads(1)


def samples_for(recipe, folder):
    return load([folder], recipe.options, recipe.inputs.form, recipe.labels)


class Killed(Exception):
    pass


def killed_after(last):
    def progress(step, steps):
        if step == last:
            raise Killed

    return progress


def test_i2dnet_has_the_papers_size():
    with torch.device("meta"):
        whole, joined = (
            sum(p.numel() for p in build(Recipe(preset="i2dnet", concatenate=c)).parameters())
            for c in (False, True)
        )
    assert (round(whole / 1e6), joined - whole) == (87, 32768)


def test_deanet_follows_section_4_1():
    preset = PRESETS["deanet"]
    branch = build(Recipe(preset="deanet")).encoder
    settings = preset.optimisers(branch)[0].defaults
    assert (preset.batch, settings["lr"], settings["momentum"], settings["weight_decay"]) == (
        512,
        0.1,
        0.9,
        1e-4,
    )
    assert [preset.schedule(epoch / 20) for epoch in (0, 4.9, 5, 10, 19)] == pytest.approx(
        [1, 1, 0.1, 0.01, 0.001]
    )
    sizes = [
        tuple(layer.weight.shape)
        for layer in branch.modules()
        if isinstance(layer, torch.nn.Linear)
    ]
    assert sizes == [(1024, 512), (1024, 512), (512, 2048), (256, 514)]


def test_the_reference_grid():
    gaze = np.mgrid[:25, :33].reshape(2, -1).T.astype(float)
    assert gaze[nearest_to_grid(gaze)].tolist() == [
        [pitch, yaw] for pitch in (4, 12, 20) for yaw in (4, 12, 20, 28)
    ]
    apart = np.array([[[9, 9], [1, 0], [0, 1], [-1, 0], [0, -1]]])
    assert from_nearest(apart, np.array([[99, 99], [1, 1], [2, 2], [3, 3], [6, 2]])).tolist() == [
        [3, 2]
    ]


def test_the_labels_of_turned_and_redirected_eyes_suit_a_trained_network(data):
    model, rng = Model(TWIN), np.random.default_rng(0)
    arrays = np.load(data / "mpiigaze-eyes/p00.npz")
    sideways = np.argsort(-arrays["gaze_2018"][:, 1])[:100]
    eyes, head = arrays["image"][sideways], arrays["head"][sideways]

    def seen_deg(patches):
        return np.degrees(model.absolute(model.encoder(as_blob(patches), head))).mean(axis=0)

    one, other = (
        seen_deg([augment.misalign(eye, rng, roll) for eye in eyes]) for roll in (0.1, -0.1)
    )
    gaze = arrays["gaze_2018"][sideways].mean(axis=0, keepdims=True).repeat(2, axis=0)
    labels = np.degrees(augment.roll_angles(gaze, np.array([0.1, -0.1])))
    assert one - other == pytest.approx(labels[0] - labels[1], abs=2)
    raised = seen_deg([augment.redirect(eye, np.radians(10)) for eye in eyes])
    assert raised[0] > seen_deg(eyes)[0] + 6


@pytest.mark.parametrize("bfloat16", [False, True])
def test_muon_steps_as_torchs_does_with_or_without_bfloat16(monkeypatch, bfloat16):
    monkeypatch.setattr(muon, "has_bfloat16", lambda device: bfloat16)
    torch.manual_seed(0)
    start = torch.randn(24, 2, 3, 3)
    kernel, matrix = start.clone().requires_grad_(), start.flatten(1).clone().requires_grad_()
    settings = {"lr": 0.1, "weight_decay": 0.3, "momentum": 0.9}
    optimisers = muon.Muon([kernel], **settings), torch.optim.Muon([matrix], **settings)
    for _ in range(3):
        kernel.grad = torch.randn_like(kernel)
        matrix.grad = kernel.grad.flatten(1).clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (kernel - start).abs().mean() > 0.05
    assert (kernel.flatten(1) - matrix).abs().mean() < 0.001


def test_no_teacher_sees_a_folds_test_people_and_rendered_ones_are_not_tested(
    gazeline, few_eyes, rendered
):
    gazeline("evaluate", "compact", few_eyes, rendered, "-o", "run", "--steps", 2, "--batch", 8)
    folds = json.loads(Path("run/folds.json").read_text())
    assert [fold["test"] for fold in folds] == [["p04"], ["p10"], ["p14"]]
    for number, fold in enumerate(folds, 1):
        models = sorted(Path(f"run/fold-{number}").rglob("model.zip"))
        assert len(models) == 2 + len(PRESETS["student"].teachers)
        for path in models:
            assert set(Model(path).manifest.training_people) <= set(fold["train"])
    assert Model("run/fold-1/model.zip").manifest.licence == "CC BY-NC-SA 4.0; MIT"
    assert Model("run/fold-1/student/teacher-real/model.zip").manifest.training_people == [
        "p10",
        "p14",
    ]


def test_free_takes_rendered_eyes_alone(gazeline, few_eyes, rendered):
    short = "--steps", 2, "--batch", 8
    gazeline("train", "free", rendered, few_eyes, "-o", "a", *short, fails_with="is recorded")
    gazeline("train", "compact", rendered, "-o", "b", *short, fails_with="train free")
    gazeline("train", "free", rendered, "-o", "c", *short)
    assert Model("c/model.zip").manifest.licence == "MIT"


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(preset="compact", steps=4, batch=8),
        Recipe(
            preset="deanet-small", steps=4, batch=8, one_eye=True, head_pose=False, labels="2014"
        ),
        Recipe(preset="deanet-small", steps=4, batch=8, colour=True),
        Recipe(preset="i2dnet-small", steps=4, batch=4, concatenate=True, eye_distance_mm=400.0),
        Recipe(preset="deanet", steps=2, batch=4),
        Recipe(preset="i2dnet", steps=2, batch=2),
    ],
    ids=lambda recipe: recipe.preset,
)
def test_each_preset_resumes_exports_and_tracks(recipe, few_faces, p00, sitting, monkeypatch):
    monkeypatch.setattr(training, "SAVE_EVERY_S", 0)
    samples, steps = samples_for(recipe, few_faces)[:24], []
    with pytest.raises(Killed):
        training.train(recipe, samples, Path("run"), killed_after(1))
    network = training.train(recipe, samples, Path("run"), lambda step, _: steps.append(step))
    if not PRESETS[recipe.preset].teachers:
        assert steps == list(range(2, recipe.steps + 1))
    Path("run/checkpoint.pt").unlink()

    model = Model("run/model.zip")
    answers = []
    for estimator in (Estimator.in_torch(network, recipe.inputs), Estimator.exported(model)):
        features = estimator.features(samples[:3], None)
        answers.append(
            np.c_[
                features,
                estimator.absolute(features)
                if estimator.absolute
                else estimator.differential(features, features[::-1]),
            ]
        )
    assert answers[1] == pytest.approx(answers[0], abs=1e-4 * float(np.abs(answers[0]).max()))

    tracker = Tracker(p00.setup, model=model)
    made = p00.calibrate(tracker, {n: p00.image(n) for n in sitting[0][:3]})
    assert made.method == ("process" if model.absolute else "grid")
    assert np.isfinite(tracker.process(p00.image(0)).direction).all()
    Path("run/model.zip").unlink()


def test_a_resumed_run_ends_as_an_unbroken_one(few_eyes, monkeypatch):
    monkeypatch.setattr(training, "SAVE_EVERY_S", 0)
    recipe = Recipe(preset="compact", steps=6, batch=16)
    samples = samples_for(recipe, few_eyes)
    with pytest.raises(Killed):
        training.train(recipe, samples, Path("broken"), killed_after(3))
    for run in ("broken", "whole"):
        training.train(recipe, samples, Path(run))
    assert Path("broken/model.zip").read_bytes() == Path("whole/model.zip").read_bytes()
    with pytest.raises(GazelineError, match="other settings"):
        training.train(Recipe(preset="compact", steps=7, batch=16), samples, Path("whole"))


def test_two_processes_train_together(few_eyes):
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--local-addr",
        "127.0.0.1",
    ]
    launcher += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    job = [
        "-m",
        "gazeline",
        "train",
        "compact",
        few_eyes,
        "-o",
        "run",
        "--steps",
        "4",
        "--batch",
        "16",
        "--without",
        "p04",
    ]
    done = subprocess.run(
        ["env", "GLOO_SOCKET_IFNAME=lo", *launcher, *job],
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert Model("run/model.zip").manifest.training_people == ["p10", "p14"]


def test_evaluation_keeps_people_apart_and_never_scores_a_reference(gazeline, few_eyes):
    command = [
        "evaluate",
        "deanet-small",
        few_eyes,
        "-o",
        "run",
        "--one-eye",
        "--steps",
        3,
        "--batch",
        16,
        "--ablate",
    ]
    gazeline(*command)
    results = json.loads(Path("run/results.json").read_text())
    for number, fold in enumerate(json.loads(Path("run/folds.json").read_text()), 1):
        assert Model(f"run/fold-{number}/model.zip").manifest.training_people == fold["train"]
        assert sorted(fold["train"] + fold["test"]) == ["p04", "p10", "p14"]
    assert all(
        person["count"] <= 120 - 12 for person in results["protocols"]["grid"]["people"].values()
    )
    assert {"random", "grid at 5x8"} <= results["protocols"].keys()
    assert results["paired_t_tests"]["no-head-pose"]["people"] == 3
    assert Path("run/report.html").read_text().count("data:image/png") == 6
    assert "Step" not in gazeline(*command).err  # finished folds are kept

    gazeline("evaluate", "run/predictions.csv", few_eyes, "-o", "again")
    again = json.loads(Path("again/results.json").read_text())
    assert again["protocols"]["grid"]["error_deg"] == pytest.approx(
        results["protocols"]["grid"]["error_deg"], abs=1e-3
    )
    gazeline("evaluate", "run/fold-1/model.zip", few_eyes, "-o", "model")
    assert {row["person"] for row in rows("model/predictions.csv")} == {"p04"}


def test_cross_dataset_evaluation_and_millimetres(gazeline, few_eyes, few_faces):
    gazeline(
        "evaluate",
        "compact",
        few_eyes,
        "--test",
        few_faces,
        "-o",
        "run",
        "--steps",
        2,
        "--batch",
        8,
    )
    scores = json.loads(Path("run/results.json").read_text())["protocols"]["none"]
    assert scores["people"]["p00"]["count"] == 40
    assert scores["screen_mm"] / np.radians(scores["error_deg"]) == pytest.approx(500, rel=0.25)


def test_other_programs_predictions_are_scored(gazeline, few_eyes):
    arrays = np.load(few_eyes / "p04.npz")
    lines = [
        f"p04,{name},{'right' if right else 'left'},0,0\n"
        for name, right in zip(arrays["frame"], arrays["is_right"], strict=True)
    ]
    write("zeros.csv", "person,name,part,pitch_deg,yaw_deg\n" + "".join(lines))
    gazeline("evaluate", "zeros.csv", few_eyes, "-o", "run", "--score-labels", "2014")
    found = json.loads(Path("run/results.json").read_text())["protocols"]["given"]["error_deg"]
    assert found == pytest.approx(error_deg(np.zeros(2), arrays["gaze_2014"]).mean(), abs=1e-3)
    gazeline(
        "evaluate",
        write("odd.csv", "person,name,part,pitch_deg,yaw_deg\np04,x.jpg,left,0,0\n"),
        few_eyes,
        "-o",
        "odd",
        fails_with="line 2",
    )
