"""The pointer in a closed loop with real frames, on simulated time."""

import cv2
import numpy as np
import pytest
from helpers import eye_places_px, read_video
from msgspec.structs import replace
from people import TWIN

from gazeline import Tracker
from gazeline.core.picture import Picture
from gazeline.geometry.camera import Camera
from gazeline.geometry.setup import CameraSetup
from gazeline.interact import calibrating, positioning
from gazeline.interact.flow import Moment, Runner
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Target, Title
from gazeline.pointer.actions import Mode
from gazeline.pointer.controller import Controller
from gazeline.sources.frame import Frame
from gazeline.tracking.live import LiveTracking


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
    rig.controller = Controller(rig.stage, rig.mouse, Mode.CLICKING)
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


def shut_eyes(image):
    """Skin over each eye, and a line of lashes."""
    for x, y in eye_places_px(image).tolist():
        cv2.ellipse(image, (x, y), (34, 16), 0, 0, 360, image[y + 35, x].tolist(), -1)
        cv2.ellipse(image, (x, y + 2), (24, 6), 0, 0, 180, (20, 20, 20), 3)
    return image


@pytest.mark.parametrize("follows", [True, False])
def test_three_slow_blinks_recentre_only_if_a_fresh_target_confirms(rig, p00, follows):
    before = rig.stage.tracker.profile
    drift = np.array([-190, -150])
    view = show(rig, three_slow_blinks(p00.image(5)))
    assert view.find(Target).point == (640, 400)
    while view.find(Target):
        rig.user.look_at(
            tuple(drift + (view.find(Target).point if follows else (640, 400))), retry_s=9
        )
        view = rig.step()
    assert (rig.stage.tracker.profile is not before) == follows
    if follows:
        still = p00.nearest((600, 400), rig.user.free_stills())
        miss = rig.stage.tracker.process(p00.image(still)).screen_px - p00.targets_px[still]
        assert miss == pytest.approx(-drift, abs=130)


def test_dozing_through_a_recalibration_spoils_nothing(rig, p00):
    before = rig.stage.tracker.profile
    closed = shut_eyes(p00.image(5))
    while not (view := rig.step()).find(Title):
        rig.user.choose(view, "recalibrate")
    show(rig, noisy(p00.image(5), 50) + noisy(closed, 105))
    assert rig.controller.mode is Mode.PAUSED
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
            if view.find(Target) and not user._next:
                user.look_at(view.find(Target).point, retry_s=9)
            tick = live.step(user.frame())
            view = flow.send(Moment(time_s=user.time_s, tick=tick))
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
    assert advice in positioning.advice(Tracker().observe(change(p00.image(0))).observation)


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
            flow.send(Moment(time_s=user.time_s, tick=tick))
    assert (kept, stage.tracker.profile) == ([], None)


def three_slow_blinks(opened):
    return (noisy(opened, 6) + noisy(shut_eyes(opened.copy()), 9)) * 3 + noisy(opened, 4)


def follow_dots(rig, who, view):
    day = who.long_days()[0]
    while view.find(Backdrop):
        dot = view.find(Target)
        view = show(rig, noisy(who.image(who.nearest(dot.point if dot else (640, 400), day)), 2))
    return view


@pytest.mark.parametrize("mode", [Mode.FOLLOWING, Mode.PAUSED])
@pytest.mark.parametrize("way", ["recentring", "calibrating"])
def test_a_stranger_can_recover_but_never_touches_the_owners_profile(rig, p00, p01, mode, way):
    tracker, kept = rig.stage.tracker, []
    owners, rig.stage.keep = tracker.profile, lambda *profile: kept.append(profile)
    rig.controller = Controller(rig.stage, rig.mouse, mode)
    face = p01.image(p01.long_days()[0][0])
    show(rig, noisy(face, 30))
    if way == "recentring":
        view = show(rig, three_slow_blinks(face))
    else:
        rig.controller._begin(rig.controller._actions["recalibrate"])
        view = show(rig, noisy(face, 2))
    follow_dots(rig, p01, view)
    show(rig, noisy(face, 40))
    sample = tracker.process(face, rig.user.time_s + 0.05)
    assert (sample.person, tracker.has_guest) == (0, True)
    assert tracker.learn(sample.screen_px)
    rig.stage.keep_profile()
    show(rig, noisy(p00.image(5), 10))
    assert (tracker.profile, kept) == (owners, [])
    show(rig, noisy(face, 30))
    assert tracker.process(face, rig.user.time_s + 0.05).person != 0


def test_calibrating_again_takes_todays_geometry(p00, profile):
    from replay import ReplayUser

    today = replace(p00.setup, camera=CameraSetup.of(Camera.typical((1280, 720))))
    user, kept = ReplayUser(p00, rate_hz=6), []
    stage = Stage(Tracker(today, profile, TWIN), keep=lambda made, is_new: kept.append(made))
    live, runner = LiveTracking(stage.tracker, user), Runner(calibrating.calibrate(stage))
    while not runner.is_finished:
        user.choose(runner.view, "")
        tick = live.step(user.frame())
        runner.step(Moment(time_s=user.time_s, tick=tick))
    assert [made.setup for made in kept] == [today] != [profile.setup]


def test_a_first_calibration_finds_that_the_camera_mirrors(p00):
    from replay import ReplayUser

    user, stage = ReplayUser(p00, rate_hz=6), Stage(Tracker(p00.setup, model=TWIN))
    live, runner = LiveTracking(stage.tracker, user), Runner(calibrating.calibrate(stage))
    while not runner.is_finished:
        user.choose(runner.view, "")
        frame = user.frame()
        tick = live.step(Frame(frame.picture.mirrored(), frame.time_s))
        runner.step(Moment(time_s=user.time_s, tick=tick))
    assert stage.tracker.profile.mirrored
    assert stage.tracker.profile.quality.error_deg < 3
