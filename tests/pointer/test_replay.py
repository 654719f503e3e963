"""The pointer in a closed loop with real frames, on simulated time."""

from collections import deque
from dataclasses import replace as replace_habits

import cv2
import numpy as np
import pytest
from errands import User
from helpers import read_video
from msgspec.structs import replace
from people import TWIN
from replay import LIFELIKE, PLAIN, SLOW, ReplayUser, with_shut_eyes
from rig import ReplayRig

from gazeline import Tracker
from gazeline.core.picture import Picture
from gazeline.geometry.camera import Camera
from gazeline.geometry.setup import CameraSetup
from gazeline.interact import calibrating, positioning
from gazeline.interact.conductor import Activity
from gazeline.interact.flow import Moment, Runner
from gazeline.interact.senses import Senses
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Caption, Target, Title
from gazeline.pointer.clicking import keep_clicking
from gazeline.pointer.controller import Controller
from gazeline.sources.frame import Frame
from gazeline.tracking.live import LiveTracking


@pytest.fixture(scope="module")
def calibrated(p00, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAZELINE_HOME", str(tmp_path_factory.mktemp("home")))
        rig = ReplayRig(p00, TWIN, rate_hz=15)
    return rig, rig.stage.tracker.profile


@pytest.fixture
def rig(calibrated):
    rig, profile = calibrated
    rig.stage.tracker.use(profile)
    rig.stage.forget_drift()
    rig.stage.settings, rig.eyes.habits, rig.eyes.offset_mm = Settings(), PLAIN, (0, 0)
    rig.controller = Controller(rig.stage, rig.mouse)
    rig.desk.events.clear()
    return rig


def arm(rig, flow):
    rig.controller.push(flow(rig.stage, rig.mouse), Activity.POINTING)


def show(rig, images):
    for image in images:
        rig.eyes.time_s += 0.1
        if tick := rig.live.step(Frame(Picture.of(image), rig.eyes.time_s)):
            view = rig.controller.step(tick)
    return view


def noisy(image, count):
    return [cv2.add(image, (n % 3,) * 4) for n in range(count)]


def test_the_first_run_needs_no_hands_and_touches_no_pointer(calibrated):
    rig, profile = calibrated
    assert len(profile.looks) + len(profile.quality.set_aside) == 12 + 5  # the grid and the check
    assert len(profile.looks) >= 15
    assert rig.first_run_s < 90  # so no lesson ran out of time
    assert rig.desk.events == []


def test_a_slow_persons_first_run_lengthens_the_dwell(p00):
    rig = ReplayRig(p00, TWIN, rate_hz=6, habits=replace_habits(SLOW, blinks=False))
    assert rig.stage.settings.dwell_s in (1.6, 2.2)
    assert rig.stage.tracker.profile.quality.error_deg < 3


def test_small_targets_are_hit_and_feed_the_profile(rig):
    before, rig.eyes.habits = rig.stage.tracker.profile, LIFELIKE
    rig.stage.settings = Settings(learn=False)
    assert rig.clicks(6)["hit"] >= 0.8
    assert rig.stage.tracker.profile is before
    rig.stage.settings = Settings()
    rig.clicks(2)
    assert rig.stage.tracker.profile.looks[-1].kind == "click"


def test_five_minutes_of_a_day_do_nothing(rig, p01):
    rig.eyes.habits, rig.eyes.rate_hz = LIFELIKE, 8
    unasked = rig.unarmed_day(300, ReplayUser(p01))
    rig.eyes.rate_hz = 15
    assert unasked == {"events": 0, "changed_settings": 0, "pages": 0, "zooms": 0}


@pytest.mark.parametrize("offset_mm", [(-95, 0), (-40, 60)])
def test_a_gaze_that_is_far_off_recovers_unasked_and_without_eyelids(rig, offset_mm):
    rig.eyes.offset_mm = offset_mm
    rig.eyes.jump_to((600, 400))
    tracker = rig.stage.tracker

    def has_recentred(view):
        return "recentre" in [look.kind for look in tracker.profile.looks]

    assert rig.run(rig.user.until(has_recentred), most_s=60) < 60
    rig.wait(1.5)
    rig.eyes.jump_to((800, 300))
    rig.wait(0.5)
    assert rig.desk.at == pytest.approx((800, 300), abs=200)
    assert rig.desk.events == []


@pytest.mark.parametrize("lapse_again", [False, True])
def test_a_weak_point_of_the_check_is_shown_again_and_then_named(p00, lapse_again):
    eyes, stage = ReplayUser(p00, rate_hz=6, seed=1), Stage(Tracker(p00.setup, model=TWIN))
    eyes.reserved = set(range(len(p00.files))) - set(p00.long_days()[0].tolist())
    eyes._recent = deque(maxlen=0)
    live, senses = LiveTracking(stage.tracker, eyes), Senses(stage)
    runner, weak, dots, words = Runner(calibrating.calibrate(stage)), (960, 560), [None], set()
    while not runner.is_finished:
        if dot := runner.view.find(Target):
            dots += [dot.point] * (dot.point != dots[-1])
            is_off = dot.point == weak and (lapse_again or dots.count(weak) == 1)
            eyes.look_at((560, 360) if is_off else dot.point, len(dots), retry_s=9)
        else:
            eyes.look_at((640, 400), retry_s=9)
        words |= {title.text for title in runner.view.all(Title)}
        words |= {caption.title for caption in runner.view.all(Caption)}
        if moment := senses.take(live.step(eyes.frame())):
            runner.step(moment)
    assert dots.count(weak) == 2
    assert any("cm off" in text for text in words) == lapse_again
    assert ("Calibrate again?" in words) == lapse_again


@pytest.mark.parametrize("sight", ["closed eyes", "frozen", "another face", "the user"])
def test_while_armed_only_the_user_clicks(rig, data, p00, p01, sight):
    rig.stage.settings = Settings(fine="off")
    arm(rig, keep_clicking)
    places = [p00.nearest(point, rig.eyes.free_stills()) for point in ((200, 200), (700, 600))]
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


def shut_eyes(who, still):
    return with_shut_eyes(who.image(still), who.landmarks_px[still, :4])


@pytest.mark.parametrize("follows", [True, False])
def test_three_slow_blinks_recentre_only_if_a_fresh_target_confirms(rig, p00, follows):
    before = rig.stage.tracker.profile
    drift = np.array([-190, -150])
    view = show(rig, three_slow_blinks(p00, 5))
    assert view.find(Target).point == (640, 400)
    while view.find(Target):
        rig.eyes.look_at(
            tuple(drift + (view.find(Target).point if follows else (640, 400))), retry_s=9
        )
        view = rig.step()
    assert (rig.stage.tracker.profile is not before) == follows
    if follows:
        still = p00.nearest((600, 400), rig.eyes.free_stills())
        miss = rig.stage.tracker.process(p00.image(still)).screen_px - p00.targets_px[still]
        assert miss == pytest.approx(-drift, abs=130)


def test_dozing_through_a_recalibration_spoils_nothing(rig, p00):
    before = rig.stage.tracker.profile
    closed = shut_eyes(p00, 5)
    rig.controller.command("recalibrate")
    show(rig, noisy(p00.image(5), 50) + noisy(closed, 105))
    assert rig.controller.is_paused
    assert rig.stage.tracker.profile is before


def test_a_moving_target_calibrates(p00):
    user = ReplayUser(p00, rate_hz=10)
    stage = Stage(Tracker(p00.setup, model=TWIN))
    live = LiveTracking(stage.tracker, user)
    flow = calibrating.calibrate(stage, moving=True)
    view = next(flow)
    with pytest.raises(StopIteration) as end:
        while True:
            if view.find(Target) and user.due_s is None:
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


def three_slow_blinks(who, still):
    opened = who.image(still)
    return (noisy(opened, 6) + noisy(shut_eyes(who, still), 9)) * 3 + noisy(opened, 4)


def follow_dots(rig, who, view):
    day = who.long_days()[0]
    while view.find(Backdrop):
        dot = view.find(Target)
        view = show(rig, noisy(who.image(who.nearest(dot.point if dot else (640, 400), day)), 2))
    return view


@pytest.mark.parametrize("mode", ["resume", "pause"])
@pytest.mark.parametrize("way", ["recentring", "calibrating"])
def test_a_stranger_can_recover_but_never_touches_the_owners_profile(rig, p00, p01, mode, way):
    tracker, kept = rig.stage.tracker, []
    owners, rig.stage.keep = tracker.profile, lambda *profile: kept.append(profile)
    rig.controller.command(mode)
    face = p01.image(p01.long_days()[0][0])
    show(rig, noisy(face, 30))
    if way == "recentring":
        view = show(rig, three_slow_blinks(p01, p01.long_days()[0][0]))
    else:
        rig.controller.command("recalibrate")
        view = show(rig, noisy(face, 2))
    follow_dots(rig, p01, view)
    show(rig, noisy(face, 40))
    sample = tracker.process(face, rig.eyes.time_s + 0.05)
    assert (sample.person, tracker.has_guest) == (0, True)
    assert tracker.learn(sample.screen_px)
    rig.stage.keep_profile()
    show(rig, noisy(p00.image(5), 10))
    assert (tracker.profile, kept) == (owners, [])
    show(rig, noisy(face, 30))
    assert tracker.process(face, rig.eyes.time_s + 0.05).person != 0


def test_calibrating_again_takes_todays_geometry(p00, profile):
    today = replace(p00.setup, camera=CameraSetup.of(Camera.typical((1280, 720))))
    user, kept = ReplayUser(p00, rate_hz=6), []
    stage = Stage(Tracker(today, profile, TWIN), keep=lambda made, is_new: kept.append(made))
    live, runner = LiveTracking(stage.tracker, user), Runner(calibrating.calibrate(stage))
    while not runner.is_finished:
        User(user, (1280, 800)).work_towards(runner.view)
        tick = live.step(user.frame())
        runner.step(Moment(time_s=user.time_s, tick=tick))
    assert [made.setup for made in kept] == [today] != [profile.setup]


def test_a_first_calibration_finds_that_the_camera_mirrors(p00):
    user, stage = ReplayUser(p00, rate_hz=6), Stage(Tracker(p00.setup, model=TWIN))
    live, runner = LiveTracking(stage.tracker, user), Runner(calibrating.calibrate(stage))
    while not runner.is_finished:
        User(user, (1280, 800)).work_towards(runner.view)
        frame = user.frame()
        tick = live.step(Frame(frame.picture.mirrored(), frame.time_s))
        runner.step(Moment(time_s=user.time_s, tick=tick))
    assert stage.tracker.profile.mirrored
    assert stage.tracker.profile.quality.error_deg < 3
