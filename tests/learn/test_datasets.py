"""MPIIFaceGaze, GazeHub and mpiigaze-eyes are real; the other layouts are generated."""

import logging
import shutil
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import write
from scipy.io import savemat

from gazeline import GazelineError
from gazeline.geometry.angles import error_deg
from gazeline.geometry.normalise import equalise
from gazeline.learn.datasets.prepare import prepare
from gazeline.learn.datasets.reading import Options
from gazeline.learn.evaluation.experiment import folds_by_person
from gazeline.learn.samples import Samples

PATCH = np.tile(np.arange(60, dtype=np.uint8) * 4, (36, 1))
DOWN_AND_LEFT = [0.2, 0.1, -(0.95**0.5)]
ITS_ANGLES = (-0.1002, -0.2024)


def load(folder, form="one_eye", labels=None, **options):
    return Samples.of([prepare(Path(folder), Options(**options))], form, labels)


def keyed(samples):
    return {
        (name, part): n for n, (name, part) in enumerate(samples.table[["name", "part"]].tolist())
    }


@pytest.fixture(scope="module")
def eyes(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpiigaze-eyes")
    (folder / "p00.npz").symlink_to(data / "mpiigaze-eyes/p00.npz")
    return folder


def agreement(ours, theirs):
    """Mean errors of gaze and head in degrees, and the patches' median correlation."""
    first, second = keyed(ours), keyed(theirs)
    a, b = (
        samples[np.array([keys[key] for key in first if key in second])]
        for samples, keys in ((ours, first), (theirs, second))
    )
    assert len(a) >= 20
    likeness = [
        np.corrcoef(equalise(x).ravel(), equalise(y).ravel())[0, 1]
        for x, y in zip(a.patches()["eye"], b.patches()["eye"], strict=True)
    ]
    left = a.table["part"] == 0
    return (
        error_deg(a.table["gaze_rad"], b.table["gaze_rad"]).mean(),
        error_deg(a.table["head_rad"], b.table["head_rad"])[left].mean(),
        np.median(likeness),
    )


def test_our_normalisation_of_mpiifacegaze_matches_the_released_patches(few_faces, eyes):
    """The two releases fitted their head poses apart, so those are not compared."""
    gaze, _, likeness = agreement(load(few_faces)[load(few_faces).by(["p00"])], load(eyes))
    assert gaze < 0.7
    assert likeness > 0.98


def test_epnp_gives_the_datasets_pose(few_faces):
    given, fitted = (load(few_faces, "face", refit_pose=refit).table for refit in (False, True))
    assert np.median(error_deg(given["gaze_rad"], fitted["gaze_rad"])) < 0.5
    assert np.median(np.abs(given["scale"] / fitted["scale"] - 1)) < 0.02


def test_gazehubs_rows_are_unmirrored_and_converted(data, eyes):
    hub = load(data / "gazehub-sample", labels="2018")
    gaze, head, likeness = agreement(hub, load(eyes))
    assert max(gaze, head) < 0.5
    assert likeness > 0.97


def test_2014_labels_are_the_released_ones(eyes):
    arrays = dict(np.load(eyes / "p00.npz"))
    samples = load(eyes, labels="2014")
    places = keyed(samples)
    order = [
        places[key]
        for key in zip(
            arrays["frame"].tolist(), arrays["is_right"].astype(int).tolist(), strict=True
        )
    ]
    assert error_deg(samples.table["gaze_rad"][order], arrays["gaze_2014"]).max() < 0.01
    assert samples.table["listed"].sum() == 3000


def test_kinds_of_label_are_never_mixed_silently(data, eyes):
    both = [prepare(folder, Options()) for folder in (eyes, data / "gazehub-sample")]
    with pytest.raises(GazelineError, match="different kinds"):
        Samples.of(both, "one_eye")
    assert len(Samples.of(both, "one_eye", "2018")) == 3040
    with pytest.raises(GazelineError, match="add a folder of rendered faces"):
        Samples.of(both[:1], "face")


def test_it_is_prepared_once_and_stays_on_disk(eyes):
    first, second = (prepare(eyes, Options()).rows for _ in range(2))
    assert isinstance(first.base, np.memmap)
    assert first.base.filename == second.base.filename


def test_validation_takes_whole_days(eyes):
    training, validation = load(eyes).split_by_day(0.15, 0)
    assert not set(training.table["day"]) & set(validation.table["day"])
    assert 0.15 <= len(validation) / 3000 < 0.25


def normalised_mpiigaze():
    for day, count in (("day01", 3), ("day02", 1)):
        eye = {
            "image": np.array([PATCH] * count),
            "gaze": [DOWN_AND_LEFT] * count,
            "pose": [[0, 0.3, 0]] * count,
        }
        Path("M/Data/Normalized/p00").mkdir(parents=True, exist_ok=True)
        names = np.array([[f"{n + 1:04}.jpg"] for n in range(count)], object)
        savemat(
            f"M/Data/Normalized/p00/{day}.mat",
            {"data": {"left": eye, "right": eye}, "filenames": names},
        )
    return write(
        "M/Evaluation Subset/sample list for eye image/p00.txt",
        "day01/0002.jpg right\nday02/0001.jpg left\n",
    )


def test_mpiigaze_normalized_with_its_list():
    listing = normalised_mpiigaze()
    samples = load("M")
    right, left = samples.table[samples.table["listed"] > 0]
    assert (samples.labels, right["name"], left["name"]) == (
        "2014",
        "day01/0002.jpg",
        "day02/0001.jpg",
    )
    assert (*left["gaze_rad"], *left["head_rad"]) == pytest.approx((*ITS_ANGLES, 0, 0.3), abs=1e-3)
    assert (right["gaze_rad"][1], right["head_rad"][1]) == pytest.approx((0.2024, -0.3), abs=1e-3)
    assert np.array_equal(samples.patches()["eye"][1], PATCH[:, ::-1])
    with pytest.raises(GazelineError, match="no distances"):
        load("M", labels="2018")
    write(listing, "day03/0001.jpg left\n")
    with pytest.raises(GazelineError, match="lacks day03/0001"):
        load("M")


def test_mpiigaze_original_gives_what_mpiifacegaze_does(few_faces):
    name, *fields = (few_faces / "p00/p00.txt").read_text().splitlines()[0].split()
    row = " ".join(["0"] * 24 + fields[:2] + fields[23:26] + fields[14:20] + ["0"] * 6)
    annotation = write("M/Data/Original/p00/day01/annotation.txt", row + "\n")
    shutil.copyfile(few_faces / "p00" / name, annotation.with_name("0001.jpg"))
    Path("M/Data/Original/p00/Calibration").symlink_to(few_faces / "p00/Calibration")
    ours, theirs = load("M", "two_eyes", colour=True), load(few_faces, "two_eyes", colour=True)
    assert np.array_equal(ours.table["gaze_rad"][0], theirs.table["gaze_rad"][0])
    assert np.array_equal(ours.patches()["right"][0], theirs[:1].patches()["right"][0])
    write(annotation, row + "\n1 2 3\n")
    with pytest.raises(GazelineError, match=r"annotation\.txt, line 2: expected 41"):
        load("M")
    write(annotation, 2 * (row + "\n"))
    with pytest.raises(GazelineError, match=r"0002\.jpg does not exist"):
        load("M")


def test_the_eye_list_weights_mpiifacegazes_frames(few_faces):
    for who in ("p00", "p01"):
        name = (few_faces / who / f"{who}.txt").read_text().split()[0]
        write(
            f"F/Evaluation Subset/sample list for eye image/{who}.txt",
            f"{name} left\n{name} right\n",
        )
        Path("F", who).symlink_to(few_faces / who)
    assert load("F", "face").table["listed"].tolist() == [2, 2]


def test_ut_multiview():
    for kind, side in ((kind, side) for kind in ("test", "synth") for side in ("left", "right")):
        is_reversed = (kind, side) == ("synth", "right")
        yaws = np.linspace(-0.3, 0.3, 11)[:: -1 if is_reversed else 1]
        lines = [f"{','.join(map(str, DOWN_AND_LEFT))},0,{yaw},0,0,0,600\n" for yaw in yaws]
        labels = write(f"U/s00/{kind}/000_{side}.csv", "".join(lines))
        with zipfile.ZipFile(labels.with_suffix(".zip"), "w") as archive:
            for n in range(11):
                archive.writestr(f"{n}.bmp", cv2.imencode(".bmp", PATCH * 0 + n)[1].tobytes())
    samples = load("U", "two_eyes")
    assert (len(samples), samples.table["listed"].sum()) == (22, 11)
    assert samples.table["gaze_rad"][0] == pytest.approx(ITS_ANGLES, abs=1e-3)
    assert [patch[0, 0] for patch in samples[:11].patches()["left"]] == list(range(11))
    rights = [patch[0, 0] for patch in samples.patches()["right"]]
    assert rights == [*range(10, -1, -1), *range(11)]


def test_rt_gene_with_its_folds_and_a_missing_picture(eyes, caplog):
    for person in ("s001", "s002", "s003", "s014"):
        lines = [f"{index}, [0.1, 0.2], [0.3, -0.4], 99.5\n" for index in (6, 7)]
        write(f"R/{person}_glasses/label_combined.txt", "".join(lines))
        for part in ("left", "right", "face"):
            (folder := Path(f"R/{person}_glasses/original/{part}")).mkdir(parents=True)
            cv2.imwrite(
                str(folder / f"{part}_000007_rgb.png"),
                cv2.resize(PATCH, (224, 224)) if part == "face" else PATCH,
            )
    logging.getLogger("gazeline").propagate = True
    samples = load("R", "face")
    assert len(samples) == 4 and "s003_glasses: left out 1 labels" in caplog.text
    assert (*samples.table["gaze_rad"][0], *samples.table["head_rad"][0]) == pytest.approx(
        (-0.4, 0.3, 0.2, 0.1)
    )
    assert [(fold.train, fold.test) for fold in folds_by_person(samples, None)] == [
        (["s003"], ["s001", "s002"]),
        (["s001", "s002"], ["s003"]),
    ]
    with pytest.raises(GazelineError, match="pools with no other"):
        Samples.of([*samples.datasets, prepare(eyes, Options())], "one_eye", "2018")


def test_gazehubs_face_layout_swaps_the_eyes():
    Path("G/Image/p00").mkdir(parents=True)
    for name, image in (("f", np.zeros((224, 224), np.uint8)), ("l", PATCH), ("r", PATCH[:, ::-1])):
        cv2.imwrite(f"G/Image/p00/{name}.png", image)
    header = "Face Left Right Origin WhichEye 3DGaze 3DHead Rmat Smat\n"
    write(
        "G/Label/p00.label",
        header
        + "p00\\f.png p00\\l.png p00\\r.png day01/1.jpg left 0.2,0.1,-0.975 0,0,0 0,0,0 1,1,1.2\n",
    )
    samples = load("G", "face")
    assert samples.patches()["right"][0][0].argmax() == 59
    assert samples.table["gaze_rad"][0] == pytest.approx(ITS_ANGLES, abs=1e-3)


def test_an_unknown_layout_is_named():
    with pytest.raises(GazelineError, match="not laid out like"):
        load(write("X/readme.txt", "hello").parent)
