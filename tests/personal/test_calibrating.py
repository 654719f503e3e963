import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import SETUP, spreadsheet_forms, write, write_video
from people import TWIN

from gazeline import GazelineError, Tracker, calibrate
from gazeline.personal import home, timing
from gazeline.personal.regression import Cues, Polynomial, Process


@pytest.fixture
def looks_csv(p00, sitting, monkeypatch):
    monkeypatch.setenv("GAZELINE_MODEL", str(TWIN))
    write("setup.toml", SETUP)

    def make(targets=None, more=""):
        targets = p00.targets_px[sitting[0]] if targets is None else targets
        lines = [
            f"{p00.folder / p00.files[n]},{x + 0.25},{y}\n"
            for n, (x, y) in zip(sitting[0], targets, strict=False)
        ]
        return write("looks.csv", "file,x_px,y_px\n" + "".join(lines) + more)

    return make


def mean_error(person, frames, profile):
    tracker = Tracker(person.setup, profile, TWIN)
    return np.mean(
        [person.error_deg(n, tracker.process(person.image(n)).screen_px) for n in frames]
    )


@pytest.mark.parametrize(
    ("method", "limit_deg"), [("process", 2.3), ("offset", 2.8), ("polynomial", 5)]
)
def test_twelve_looks(gazeline, looks_csv, p00, sitting, method, limit_deg):
    said = gazeline(
        "calibrate",
        "--from",
        looks_csv(),
        "--setup",
        "setup.toml",
        "-o",
        "me.profile",
        "--method",
        method,
    ).out
    assert "Expect an error of" in said
    assert "Weakest part of the screen" in said
    assert mean_error(p00, sitting[1][:30], "me.profile") < limit_deg


def test_two_wrong_targets_are_set_aside(looks_csv, p00, sitting, profile):
    targets = p00.targets_px[sitting[0]]
    targets[[1, 10]] = targets[[11, 0]]
    made = calibrate(looks_csv(targets), setup="setup.toml")
    assert sorted(note.split(":")[0] for note in made.quality.set_aside) == sorted(
        Path(p00.files[sitting[0][n]]).name for n in (1, 10)
    )
    assert mean_error(p00, sitting[1][:30], made) < mean_error(p00, sitting[1][:30], profile) + 0.3


def test_a_poor_fit_is_saved_and_called_poor(gazeline, looks_csv, p00, sitting):
    shuffled = np.random.default_rng(0).permutation(p00.targets_px[sitting[0]])
    assert (
        "poor" in gazeline("calibrate", "--from", looks_csv(shuffled), "--setup", "setup.toml").out
    )
    assert home.profile_path().exists()


@pytest.mark.parametrize("shift_px", [(400, 300), (1000, 600)])
def test_one_look_recentres(looks_csv, p00, sitting, shift_px):
    shifted = p00.targets_px[sitting[0][:1]] + shift_px
    tracker = Tracker(profile=calibrate(looks_csv(shifted), setup="setup.toml"))
    assert tracker.process(p00.image(sitting[0][0])).screen_px == pytest.approx(shifted[0], abs=30)


def test_frames_of_one_fixation_are_one_look(looks_csv):
    header, *lines = looks_csv().read_text().splitlines()
    once = calibrate("looks.csv", setup="setup.toml")
    thrice = calibrate(
        write("looks.csv", "\n".join([header, *np.repeat(lines, 3)])), setup="setup.toml"
    )
    assert thrice.quality == once.quality


def test_targets_in_the_room_need_no_screen(looks_csv, p00, sitting):
    lines = [
        ",".join(map(str, [p00.folder / p00.files[n], *p00.screen.in_camera(p00.targets_px[n])]))
        for n in sitting[0]
    ]
    made = calibrate(write("room.csv", "\n".join(["file,x_mm,y_mm,z_mm", *lines])))
    assert made.quality.error_deg < 3
    assert Tracker(profile=made).process(p00.image(0)).screen_px is None


def test_a_spreadsheets_list_gives_the_same_profile(looks_csv):
    clean = calibrate(looks_csv(), setup="setup.toml")
    for name, text in spreadsheet_forms(Path("looks.csv").read_text()).items():
        made = calibrate(write("saved.csv", text), setup="setup.toml")
        assert np.array_equal(
            [look.target_mm for look in made.looks], [look.target_mm for look in clean.looks]
        ), name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,x_px,y_px\ngone.jpg,1,200\n", "line 2: the picture gone.jpg is missing"),
        ("file,x_px,y_px\nwall.png,1900,200\n", "off the screen"),
        ("file,x_px,y_px\nwall.png,0.5,0.5\n", "fractions"),
        ("file,x_px,y_px\nwall.png,100,200\n", "wall.png: no face"),
        ("file,x_px,y_px\nwall.png,100,5,200,5\n", "decimal commas"),
        ("file;x_px;y_px\nwall.png;1.100;200\n", "thousands or decimals"),
        ("file,x_px\nwall.png,100\n", "no y_px column"),
        ("time_s,x_px,y_px\n1,100,200\n", "--video"),
        ("file,x_px,y_px\n", "no looks"),
    ],
)
def test_a_faulty_list_names_its_fault_and_spares_the_old_profile(gazeline, text, message):
    cv2.imwrite("wall.png", np.full((90, 160), 99, np.uint8))
    write(home.profile_path(), "the old one")
    gazeline(
        "calibrate",
        "--from",
        write("looks.csv", text),
        "--setup",
        write("s.toml", SETUP),
        fails_with=message,
    )
    assert home.profile_path().read_text() == "the old one"


@pytest.mark.parametrize("listing", ["onsets", "instants", "frames"])
def test_a_video_of_fixed_targets(looks_csv, p00, sitting, listing):
    """Each target stays for 1.2 s, and the eyes arrive 0.3 s late. One is met with no face."""
    images = [cv2.resize(p00.image(n), (640, 360)) for n in sitting[0]]
    images[5] = np.zeros_like(images[5])
    frames = [images[max(0, (tick - 3) // 12)] for tick in range(147)]
    video = write_video("clip.mp4", frames, list(range(0, 14700, 100)), quality=12)
    offsets = {"onsets": [0], "instants": [0.9], "frames": np.arange(12) / 10}[listing]
    lines = [
        f"{1.2 * n + offset:.2f},{x},{y}"
        for n, (x, y) in enumerate(p00.targets_px[sitting[0]])
        for offset in offsets
    ]
    made = calibrate(
        write("looks.csv", "\n".join(["time_s,x_px,y_px", *lines])), video, setup="setup.toml"
    )
    assert len(made.looks) == 11
    assert "no face" in made.quality.set_aside[0]
    assert made.quality.lag_s == (pytest.approx(0.3, abs=0.06) if listing == "frames" else None)
    assert mean_error(p00, sitting[1][:20], made) < 2.8


@pytest.mark.parametrize("lag_s", [0, 0.12, 0.35])
def test_the_lag_behind_a_moving_target_is_found(lag_s):
    def path(t):
        return np.c_[120 * np.sin(0.9 * t), 90 + 70 * np.sin(1.3 * t), 0 * t]

    times = np.arange(0, 20, 1 / 30)
    x, y, _ = path(times - lag_s).T
    gaze = 0.8 * np.c_[
        -np.arctan2(y, np.hypot(x, 500)), -np.arctan2(x, 500)
    ] + np.random.default_rng(0).normal(0.03, 0.01, (len(times), 2))
    aligned = timing.align(
        timing.Trace(times, np.tile([0, 0, 500], (len(times), 1)), gaze), times, path(times)
    )
    assert aligned.lag_s == pytest.approx(lag_s, abs=0.025)
    assert 30 < len(timing.into_looks(aligned.targets_mm)) < 100


def cues(gaze):
    return Cues(gaze, 0 * gaze, 0 * gaze, np.ones((len(gaze), 4)), np.ones(len(gaze)))


def test_far_from_the_looks_the_correction_fades():
    gaze = np.random.default_rng(0).uniform(-10, 10, (12, 2))
    fit = Process(cues(gaze), 3 + 0.2 * gaze, np.zeros(12))
    assert fit(cues(np.array([[5.0, 5], [85, 0]]))) == pytest.approx(
        np.array([[4, 4], [0, 0]]), abs=0.3
    )


def test_the_polynomial_is_of_third_order():
    gaze = np.random.default_rng(0).uniform(-15, 15, (30, 2))
    residual = 1e-3 * gaze**2 * gaze[:, ::-1]
    fit = Polynomial(cues(gaze), residual, np.zeros(30), 3)
    assert fit(cues(np.array([[10.0, -5]])))[0] == pytest.approx((-0.5, 0.25), abs=0.01)


def test_left_out_misses_are_those_of_fits_without_the_look():
    gaze, residual = np.random.default_rng(0).normal(0, [[[8]], [[0.5]]], (2, 9, 2))
    without = Process(cues(gaze[1:]), residual[1:], np.zeros(8))(cues(gaze[:1]))[0]
    assert Process(cues(gaze), residual, np.zeros(9)).left_out[0] == pytest.approx(
        residual[0] - without, abs=0.05
    )


def test_a_list_cannot_recentre_away_a_profile(gazeline, looks_csv, profile):
    profile.save("me.profile")
    before = Path("me.profile").read_bytes()
    options = "--setup", "setup.toml", "--recentre", "-o", "me.profile"
    gazeline("calibrate", "--from", looks_csv(), *options, fails_with="take no --from")
    assert Path("me.profile").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda px: 99 * px / (1280, 800), "percent"),
        (lambda px: px / 2, "physical pixels"),
        (lambda px: px * 286 / 1280, "physical pixels"),
        (lambda px: px * (1, -1) + (0, 800), "from the top"),
    ],
)
def test_targets_in_other_units_are_named(gazeline, looks_csv, p00, sitting, change, message):
    listed = looks_csv(change(p00.targets_px[sitting[0]]))
    gazeline("calibrate", "--from", listed, "--setup", "setup.toml", fails_with=message)


def filmed(p00, sitting, listing, late_s=0.0, hold_s=1.2, change=lambda image: image):
    """The eyes arrive 0.3 s late. Before and after the targets, they are elsewhere."""
    frames = [sitting[0][5], *sitting[0], sitting[0][0]]
    images = [change(cv2.resize(p00.image(n), (640, 360))) for n in frames]
    places = np.floor((np.arange(0, 12 * hold_s + 8, 0.1) - 3.3 - late_s) / hold_s + 1e-6) + 1
    shown = [images[int(place)] for place in places.clip(0, 13)]
    video = write_video("clip.mp4", shown, list(range(0, 100 * len(shown), 100)), quality=12)
    steps = np.arange(0, hold_s - 0.01, 0.1) if listing == "frames" else [0]
    lines = [
        f"{3 + hold_s * n + step:.2f},{x},{y},"
        + (f"{3 + hold_s * (n + 1):.2f}" * (listing == "ends"))
        for n, (x, y) in enumerate(p00.targets_px[sitting[0]])
        for step in steps
    ]
    return write("looks.csv", "\n".join(["time_s,x_px,y_px,end_s", *lines])), video


@pytest.mark.parametrize(("listing", "hold_s"), [("onsets", 0.8), ("ends", 0.8), ("ends", 0.7)])
def test_frames_after_the_last_target_are_not_its(looks_csv, p00, sitting, listing, hold_s):
    made = calibrate(*filmed(p00, sitting, listing, hold_s=hold_s), setup="setup.toml")
    assert (len(made.looks), made.quality.set_aside, made.quality.corrected) == (12, [], [])


def test_a_row_ends_where_it_says():
    stays_s = timing.holds_s(np.array([0, 5, 10.0]), np.array([1, np.nan, 14]))
    assert stays_s.tolist() == [1, timing.LONGEST_HOLD_S, 4]


@pytest.mark.parametrize("listing", ["onsets", "frames"])
@pytest.mark.parametrize("late_s", [1, -2, 4.5])
def test_a_late_or_early_video_is_found_and_reported(looks_csv, p00, sitting, listing, late_s):
    made = calibrate(*filmed(p00, sitting, listing, late_s), setup="setup.toml")
    size, way = re.search(r"about ([\d.]+) s (\w+)", made.quality.summary()).groups()
    assert float(size) * (1 if way == "late" else -1) == pytest.approx(late_s, abs=0.25)
    assert mean_error(p00, sitting[1][:20], made) < 2.8


def test_a_mirrored_and_turned_video_is_put_right_and_remembered(looks_csv, p00, sitting):
    def spoil(image):
        return np.rot90(image[:, ::-1])

    given = filmed(p00, sitting, "onsets", change=spoil)
    calibrate(*given, setup="setup.toml", rotate=90).save("me.profile")
    tracker, frames = Tracker(profile="me.profile"), sitting[1][:20]
    assert "mirror image" in tracker.profile.quality.summary()
    errors = [p00.error_deg(n, tracker.process(spoil(p00.image(n))).screen_px) for n in frames]
    assert np.mean(errors) < 2.8
    with pytest.raises(GazelineError, match="--mirrored"):
        calibrate(*given, setup="setup.toml", rotate=90, mirrored=False)
