import json
import stat
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import eye_places_px, write
from people import TWIN

from gazeline import GazelineError, Profile, Setup, Tracker
from gazeline.geometry.setup import ScreenSetup
from gazeline.personal import fit_watch, home
from gazeline.personal.profile import MAX_LOOKS
from gazeline.personal.quality import Quality

VERSION_1 = Path(__file__).parents[1] / "fixtures/version-1.profile"


def test_a_saved_profile_is_private_and_gives_the_same_gaze(p00, profile):
    profile.save("me.profile")
    assert stat.S_IMODE(Path("me.profile").stat().st_mode) == 0o600
    gazes = [
        Tracker(profile=given, model=TWIN).process(p00.image(0))
        for given in (profile, "me.profile")
    ]
    assert gazes[0] == gazes[1]


def test_the_kept_regions_give_the_live_reading_again(p00, profile):
    point = Tracker(profile=profile, model=TWIN).process(p00.image(0)).screen_px
    refitted = Tracker(profile=replace(profile, model="an earlier one"), model=TWIN)
    assert refitted.process(p00.image(0)).screen_px == pytest.approx(point, abs=3)


def test_a_failed_save_leaves_the_old_profile(monkeypatch):
    old = write("me.profile", "the old one")
    monkeypatch.setattr(np, "savez", lambda file, **_: file.write(b"half") and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Profile.load(VERSION_1).save(old)
    assert [path.read_text() for path in Path().iterdir()] == ["the old one"]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-40], lambda b: b[:9000] + b"xx" + b[9002:], lambda b: b"junk"]
)
def test_a_damaged_profile_is_refused(damage):
    Path("bad.profile").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(GazelineError, match="damaged"):
        Profile.load("bad.profile")


def test_a_newer_profile_is_refused():
    np.savez("new.npz", header=np.frombuffer(json.dumps({"format_version": 2}).encode(), np.uint8))
    with pytest.raises(GazelineError, match="newer Gazeline"):
        Profile.load("new.npz")


def test_calibrating_again_keeps_the_one_before(gazeline):
    first = Profile.load(VERSION_1)
    for profile in (first, replace(first, method="offset")):
        home.save_calibration(profile, home.profile_path())
    assert [line.split()[0] for line in gazeline("profile", "list").out.splitlines()] == [
        "default",
        "previous",
    ]
    assert "offset" in gazeline("profile", "show").out
    assert "process" in gazeline("profile", "show", "previous").out
    gazeline("profile", "delete", "previous")
    gazeline("profile", "delete", write("notes.txt", "mine"), fails_with="not a Gazeline profile")
    assert home.saved_profiles() == [home.profile_path()]


def test_other_resolutions_work_and_another_monitor_does_not(p00, profile):
    image = p00.image(0)
    x, y = Tracker(profile=profile, model=TWIN).process(image).screen_px
    doubled = Tracker(Setup(ScreenSetup((2560, 1600), (287, 180))), profile, TWIN)
    assert doubled.process(cv2.resize(image, (1920, 1080))).screen_px == pytest.approx(
        (2 * x, 2 * y), abs=80
    )
    with pytest.raises(GazelineError, match="another monitor"):
        Tracker(Setup(ScreenSetup((1920, 1080), (527, 296))), profile, TWIN)
    with pytest.raises(GazelineError, match="aspect ratio"):
        doubled.process(image[:, 160:1120])


def points_of(tracker, person, frames):
    return np.array([tracker.process(person.image(n)).screen_px for n in frames])


def test_wrong_clicks_and_a_wrong_recentring_cannot_ruin_it(p00, sitting, profile):
    tracker = Tracker(profile=profile, model=TWIN)
    frames = sitting[1][:8]
    before = points_of(tracker, p00, frames)
    assert not tracker.learn(before[-1] + (600, 0))
    assert not tracker.learn(before[-1] + (600, 0), recentre=True)
    assert tracker.learn(before[-1] + (250, 0))
    assert np.abs(points_of(tracker, p00, frames) - before).mean() < 20


def test_after_the_camera_moves_it_says_so_and_recentring_mends_it(p00, sitting, profile):
    tracker = Tracker(profile=profile, model=TWIN)
    frames = sitting[1][:10]
    shift = np.array([380, 0])
    for frame in frames[:5]:
        tracker.process(p00.image(frame))
        tracker.learn(p00.targets_px[frame] + shift)
    assert tracker.trouble == fit_watch.DRIFTED
    taken = []
    for frame in frames[5:7]:
        tracker.process(p00.image(frame))
        taken.append(tracker.learn(p00.targets_px[frame] + shift, recentre=True))
    assert taken == [False, True]
    assert tracker.trouble is None
    misses = points_of(tracker, p00, sitting[1][10:25]) - p00.targets_px[sitting[1][10:25]] - shift
    assert np.abs(misses.mean(axis=0)).max() < 130


def test_its_size_is_bounded_and_the_calibration_stays(profile):
    grown = profile
    for _ in range(MAX_LOOKS + 50):
        grown = grown.with_look(replace(profile.looks[0], kind="click"))
    assert len(grown.looks) == MAX_LOOKS
    assert grown.looks[:12] == profile.looks


def with_glasses(image):
    left, right = eye_places_px(image)
    reach = int(np.linalg.norm(left - right) * 0.43)
    for x, y in (left, right):
        cv2.rectangle(
            image,
            (x - reach, y - reach // 2),
            (x + reach, y + int(reach * 0.6)),
            (25, 25, 25),
            reach // 7,
        )
    return image


@pytest.mark.parametrize("change", ["nothing", "glasses", "person"])
def test_it_notices_another_face_or_glasses(p00, p01, sitting, profile, change):
    tracker = Tracker(profile=profile, model=TWIN)
    for frame in sitting[1][:10]:
        image = (p01 if change == "person" else p00).image(frame)
        tracker.process(with_glasses(image) if change == "glasses" else image)
    expected = {"nothing": None, "glasses": fit_watch.OTHER_EYES, "person": fit_watch.ANOTHER_FACE}
    assert tracker.trouble == expected[change]


@pytest.mark.parametrize("time_s", [None, 0.0])
def test_a_strangers_click_teaches_nothing(p01, profile, time_s):
    tracker = Tracker(profile=profile, model=TWIN)
    sample = tracker.process(p01.image(0), time_s)
    assert sample.person == 1
    assert not any(tracker.learn(sample.screen_px, recentre=how) for how in (False, True, True))
    assert tracker.profile is profile


@pytest.mark.parametrize(
    ("model", "lacking"),
    [(TWIN, "reading_"), (TWIN, "reading_open"), ("i2dnet-small", "reading_lids")],
)
def test_readings_that_a_file_lacks_are_made_again(p00, sitting, model, lacking):
    """I2DNet's features must survive, as a profile has no face to make them from."""
    made = p00.calibrate(Tracker(p00.setup, model=model), {n: p00.image(n) for n in sitting[0]})
    made.save("whole.profile")
    with np.load("whole.profile") as whole:
        kept = {name: whole[name] for name in whole if not name.startswith(lacking)}
    np.savez("older.npz", reading_of_tomorrow=np.ones(3), **kept)
    points = [points_of(Tracker(profile=one, model=model), p00, [0]) for one in (made, "older.npz")]
    assert points[1] == pytest.approx(points[0], abs=5)


@pytest.mark.parametrize("eyes", ["left", "right"])
def test_one_eye_alone_ignores_the_other(p00, sitting, profile, eyes):
    tracker, errors = Tracker(profile=profile, model=TWIN, eyes=eyes), []
    for frame in sitting[1][:20]:
        sample = tracker.process(p00.image(frame))
        has_gaze = sample.left.gaze_rad is not None, sample.right.gaze_rad is not None
        assert has_gaze == (eyes == "left", eyes == "right")
        errors.append(p00.error_deg(frame, sample.screen_px))
    assert np.mean(errors) < 3


def test_the_good_profile_outlasts_any_number_of_poor_ones(gazeline):
    good = Profile.load(VERSION_1)
    home.save_calibration(good, home.profile_path())
    for _ in range(home.MOST_EARLIER + 5):
        home.save_calibration(replace(good, quality=Quality(6, 9.0, 90.0)), home.profile_path())
    assert len(home.saved_profiles()) == home.MOST_EARLIER + 2
    assert "earlier-1 " in gazeline("profile", "list").out
    gazeline("profile", "restore", "earlier-1")
    assert Profile.load(home.profile_path()).quality == good.quality
    assert Profile.load(home.profile_path("previous")).quality.error_deg == 9


SPOILS = [lambda a: a[:-1], lambda a: a[..., None], lambda a: a.astype(str), lambda a: a.ravel()[0]]


@pytest.mark.parametrize("spoil", [*SPOILS, lambda a: np.full(a.shape, np.nan)])
def test_any_spoiled_array_is_refused_or_made_again(p00, profile, spoil):
    profile.save("whole.profile")
    image, arrays = p00.image(0), dict(np.load("whole.profile"))
    point = Tracker(profile=profile, model=TWIN).process(image).screen_px
    for name in arrays.keys() - {"header"}:
        np.savez("bad.npz", **arrays | {name: spoil(arrays[name])})
        if name.startswith("reading_"):
            again = Tracker(profile="bad.npz", model=TWIN).process(image).screen_px
            assert again == pytest.approx(point, abs=5), name
        elif not np.array_equal(spoil(arrays[name]), arrays[name]):
            with pytest.raises(GazelineError, match="damaged"):
                Profile.load("bad.npz")
