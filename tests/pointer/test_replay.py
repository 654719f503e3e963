"""The pointer in a closed loop with real frames, on simulated time."""

import cv2
import numpy as np
import pytest
from helpers import read_video
from people import TWIN

from gazeline import Tracker
from gazeline.api.live import LiveTracking
from gazeline.picture import Picture
from gazeline.pointer import calibrating, positioning
from gazeline.pointer.controller import Controller
from gazeline.pointer.flow import Moment, Stage
from gazeline.pointer.settings import Settings
from gazeline.sources.frame import Frame


@pytest.fixture(scope="module")
def calibrated(data):
    from pointing import Rig

    rig = Rig("p00", rate_hz=10)
    return rig, rig.stage.tracker.profile


@pytest.fixture
def rig(calibrated):
    rig, profile = calibrated
    rig.stage.tracker.use(profile)
    rig.stage.settings = Settings(fine="off")
    rig.controller = Controller(rig.stage, rig.mouse)
    rig.desk.events.clear()
    return rig


def show(rig, images):
    for image in images:
        rig.user.time_s += 0.1
        if tick := rig.live.step(Frame(Picture.of(image), rig.user.time_s)):
            view = rig.controller.step(tick)
    return view


def noisy(image, count):
    return [cv2.add(image, (n % 3,) * 4) for n in range(count)]


def test_the_first_run_needs_no_hands(calibrated):
    rig, profile = calibrated
    assert len(profile.looks) + len(profile.quality.set_aside) == 12 + 5  # the grid and the check
    assert len(profile.looks) >= 15
    assert rig.calibration_s < 50


def test_small_targets_are_hit_and_feed_the_profile(rig):
    before = rig.stage.tracker.profile
    assert rig.trials(5, "zoom", 10)["hit"] >= 0.8
    assert rig.stage.tracker.profile is before
    rig.stage.settings = Settings()
    rig.click(int(rig.user.free_stills()[300]), 10, first_try=False)
    assert rig.stage.tracker.profile.looks[-1].kind == "click"


def test_looking_around_clicks_nothing(rig):
    assert rig.look_around(45) == 0


@pytest.mark.parametrize("sight", ["closed eyes", "frozen", "another face", "the user"])
def test_while_armed_only_the_user_clicks(rig, data, p00, p01, sight):
    rig.controller.keeping = True
    rig.controller.step("interrupted, so that it starts armed")
    places = [p00.nearest(point, rig.user.free_stills()) for point in ((200, 200), (700, 600))]
    show(rig, noisy(p00.image(places[0]), 4))
    images = {
        "closed eyes": lambda: read_video(data / "videos/closed-eyes.mp4")[::2],
        "frozen": lambda: [p00.image(places[1])] * 50,
        "another face": lambda: [
            image for n in range(0, 900, 150) for image in noisy(p01.image(n), 20)
        ],
        "the user": lambda: noisy(p00.image(places[1]), 20),
    }
    show(rig, images[sight]())
    assert len(rig.desk.events) == (sight == "the user")


def shut_eyes(tracker, image):
    """Skin over each eye, and a line of lashes."""
    tracker.process(image)
    seen = tracker.latest[0]
    for x, y in seen.camera.project(seen.pose.eyes_mm).astype(int).tolist():
        cv2.ellipse(image, (x, y), (34, 16), 0, 0, 360, image[y + 35, x].tolist(), -1)
        cv2.ellipse(image, (x, y + 2), (24, 6), 0, 0, 180, (20, 20, 20), 3)
    return image


@pytest.mark.parametrize("follows", [True, False])
def test_three_slow_blinks_recentre_only_if_a_fresh_target_confirms(rig, p00, follows):
    before = rig.stage.tracker.profile
    drift = np.array([-190, -150])
    opened = p00.image(5)
    view = show(
        rig,
        (noisy(opened, 6) + noisy(shut_eyes(Tracker(), opened.copy()), 9)) * 3 + noisy(opened, 4),
    )
    assert view.target.point == (640, 400)
    while view.target:
        rig.user.look_at(tuple(drift + (view.target.point if follows else (640, 400))), retry_s=9)
        view = rig.step()
    assert (rig.stage.tracker.profile is not before) == follows
    if follows:
        still = p00.nearest((600, 400), rig.user.free_stills())
        miss = rig.stage.tracker.process(p00.image(still)).screen_px - p00.targets_px[still]
        assert miss == pytest.approx(-drift, abs=130)


def test_dozing_through_a_recalibration_spoils_nothing(rig, p00):
    before = rig.stage.tracker.profile
    closed = shut_eyes(Tracker(), p00.image(5))
    while not (view := rig.step()).title:
        rig.user.choose(view, "recalibrate")
    show(rig, noisy(p00.image(5), 50) + noisy(closed, 105))
    assert rig.controller.paused
    assert rig.stage.tracker.profile is before


def test_a_moving_target_calibrates(p00):
    from replay import ReplayUser

    user = ReplayUser(p00, rate_hz=10)
    stage = Stage(Tracker(p00.setup, model=TWIN))
    live = LiveTracking(stage.tracker, user)
    flow = calibrating.calibrate(stage, moving=True)
    view = next(flow)
    with pytest.raises(StopIteration) as end:
        while True:
            if view.target and not user._next:
                user.look_at(view.target.point, retry_s=9)
            tick = live.step(user.frame())
            view = flow.send(Moment(user.time_s, tick))
    assert end.value.value.accuracy_deg < 3.5
    assert 0.2 < stage.tracker.profile.quality.lag_s < 0.6


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda image: image, positioning.READY),
        (lambda image: image // 8, "More light"),
        (lambda image: cv2.resize(image, None, fx=0.3, fy=0.3), "closer"),
        (lambda image: 0 * image, "in front of the camera"),
    ],
)
def test_the_previews_advice(p00, change, advice):
    tracker = Tracker()
    sample = tracker.process(change(p00.image(0)))
    assert advice in positioning.advice(tracker, sample.status)


def test_a_first_calibration_that_the_eyes_ignored_is_not_kept(p00):
    from replay import ReplayUser

    kept, user = [], ReplayUser(p00, rate_hz=6)
    stage = Stage(Tracker(p00.setup, model=TWIN), keep=lambda *profile: kept.append(profile))
    live = LiveTracking(stage.tracker, user)
    flow = calibrating.calibrate(stage)
    next(flow)
    with pytest.raises(StopIteration):
        while True:
            tick = live.step(user.frame())
            flow.send(Moment(user.time_s, tick))
    assert (kept, stage.tracker.profile) == ([], None)
