"""The pointer's logic, on samples that are made up and exact."""

import math
from pathlib import Path

import numpy as np
import pytest
from helpers import looking_at, tick_of
from pointing import Desk

from gazeline import Tracker
from gazeline.desktop.mouse import Mouse, Placement
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, Button, Target, Zoom
from gazeline.pointer.actions import Mode
from gazeline.pointer.controller import Controller
from gazeline.sources.live import Outage

TAB, SOMEWHERE = (1270, 400), (700, 300)


class User:
    def __init__(self, **settings):
        tracker = Tracker(profile=Path(__file__).parents[1] / "fixtures/version-1.profile")
        self.stage = Stage(tracker, Settings(**{"fine": "off"} | settings))
        self.desk = Desk()
        self.time_s = 0
        self.controller = Controller(
            self.stage, Mouse(self.desk, Placement((0, 0), (1280, 800)), (1280, 800))
        )
        self.look(SOMEWHERE, 0.2)

    def look(self, point, duration_s, until=None, repeated=False, switched=False, **changes):
        for _ in range(round(30 * duration_s)):
            self.time_s += 1 / 30
            self.view = self.controller.step(
                tick_of(looking_at(self.time_s, point, **changes), is_frozen=repeated), switched
            )
            if until and until():
                break

    def unlock(self):
        self.look(TAB, 3, until=lambda: self.view.find(Target))
        while target := self.view.find(Target):
            self.look(
                target.point,
                1,
                until=lambda: (
                    not self.view.find(Target) or self.view.find(Target).point != target.point
                ),
            )

    def pick(self, key):
        before = [(button.key, button.detail) for button in self.view.all(Button)]
        (button,) = [button for button in self.view.all(Button) if button.key == key]
        self.look(
            button.box.centre,
            3,
            until=lambda: [(b.key, b.detail) for b in self.view.all(Button)] != before,
        )

    def choose(self, key):
        self.unlock()
        self.pick(key)
        self.look((1000, 50), 0.2)
        return self


def test_looking_does_not_click_and_arming_gives_one():
    user = User()
    user.look((100, 700), 10)
    assert (user.desk.events, user.desk.at) == ([], (100, 700))
    user.choose("right").look(SOMEWHERE, 5)
    user.look((100, 700), 5)
    assert user.desk.events == [("right", SOMEWHERE)]


def test_resting_where_the_button_was_does_not_click():
    user = User()
    user.unlock()
    user.look((160, 133), 10)
    assert (user.view.find(Banner).text, user.desk.events) == ("Click", [])


def test_keep_clicking_until_turned_off():
    user = User().choose("keep")
    for point in (SOMEWHERE, (100, 100)):
        user.look(point, 4)
    user.choose("keep").look(SOMEWHERE, 3)
    assert user.desk.events == [("left", SOMEWHERE), ("left", (100, 100))]


@pytest.mark.parametrize(
    "doubt",
    [
        {"repeated": True},
        {"person": 1},
        {"confidence": 0.2},
        {"point": None},
        {"point": (700, -600)},
        {"point": None, "status": "no_face", "person": None},
    ],
)
@pytest.mark.parametrize("trigger", ["dwell", "switch"])
def test_no_click_and_no_move_in_doubt(doubt, trigger):
    user = User(trigger=trigger).choose("keep")
    user.look(SOMEWHERE, 0.6)
    user.look(**{"point": (700, 300), "duration_s": 0.1} | doubt)
    user.look(
        **{"point": (200, 600), "duration_s": 5, "switched": True} | doubt
    ) if "point" not in doubt else user.look(**doubt, duration_s=5, switched=True)
    assert (user.desk.events, user.desk.at) == ([], SOMEWHERE)


def test_a_corner_is_reached_from_beyond_it():
    user = User()
    user.look((1380, 870), 0.3)
    assert user.desk.at == (1279, 799)


def test_zoom_beats_a_lasting_error():
    user = User(fine="zoom").choose("left")
    target = np.array([20, 780])
    error = np.array([90, -80])
    while not user.desk.events and user.time_s < 30:
        zoom = user.view.find(Zoom)
        user.look(
            tuple(error + ((640, 400) + (target - zoom.centre) * zoom.factor if zoom else target)),
            0.1,
        )
    assert user.desk.events[0][1] == pytest.approx(target, abs=10)


def test_a_turn_of_the_head_moves_finely_while_gaze_jitter_does_not():
    user = User(fine="head").choose("left")
    user.look(SOMEWHERE, 0.5)
    user.look((780, 250), 2, head_rad=(math.radians(-1), math.radians(2), 0))
    assert user.desk.events[0][1] == pytest.approx((700 + 2 * 13.4, 300 + 13.4), abs=2)


def test_a_long_blink_clicks_where_the_eyes_were_before_the_lids_fell():
    user = User(trigger="blink").choose("left")
    user.look(SOMEWHERE, 3)
    user.look((700, 600), 0.1)
    user.look(None, 0.9)
    assert user.desk.events == []
    user.look((100, 100), 1)
    assert user.desk.events == [("left", SOMEWHERE)]


@pytest.mark.parametrize(
    "closure", [{"status": "eyes_hidden"}, {"lids_moving": True}], ids=["covered", "half closed"]
)
def test_only_shut_eyes_are_a_long_blink(closure):
    user = User(trigger="blink").choose("left")
    user.look(SOMEWHERE, 3)
    user.look(None, 0.9, **closure)
    user.look(SOMEWHERE, 1)
    assert user.desk.events == []


def test_falling_lids_neither_move_the_pointer_nor_complete_a_dwell():
    user = User().choose("left")
    user.look(SOMEWHERE, 0.4)
    user.look((700, 600), 0.2, lids_moving=True)
    assert user.desk.at == SOMEWHERE
    user.look(SOMEWHERE, 2, lids_moving=True)
    assert user.desk.events == []


def test_a_switch_pressed_as_the_lids_fall_clicks_where_the_gaze_was():
    user = User(trigger="switch")
    user.look((700, 600), 1 / 30, switched=True, lids_moving=True)
    assert user.desk.events == [("left", SOMEWHERE)]


def test_a_switch_clicks_without_arming():
    user = User(trigger="switch")
    user.look(SOMEWHERE, 1 / 30, switched=True)
    assert user.desk.events == [("left", SOMEWHERE)]


@pytest.mark.parametrize("ending", ["drop", "exit", "camera", "no face", "hand", "time"])
def test_a_held_button_is_always_released(ending):
    user = User().choose("drag")
    user.look(SOMEWHERE, 1.5)
    assert user.desk.events == [("down", SOMEWHERE)]
    {
        "drop": lambda: user.look((200, 500), 1.5),
        "exit": user.controller.close,
        "camera": lambda: user.controller.step(Outage("Camera 0 stopped.")),
        "no face": lambda: user.look(None, 2, status="no_face", person=None),
        "hand": lambda: user.desk.move(5, 5) or user.look(SOMEWHERE, 0.1),
        "time": lambda: user.look(SOMEWHERE, 21),
    }[ending]()
    assert [kind for kind, _ in user.desk.events] == ["down", "up"]


def test_scrolling():
    user = User().choose("scroll")
    user.look(SOMEWHERE, 1.5)
    user.look((640, 790), 1)
    user.look((640, 10), 0.6)
    assert user.desk.events[0] == ("scroll", 1)
    assert user.desk.events[-1] == ("scroll", -1)
    assert user.desk.at == SOMEWHERE


def test_a_hand_on_the_mouse_takes_over_and_disarms():
    user = User().choose("left")
    user.desk.move(30, 30)
    user.look(SOMEWHERE, 2.5)
    assert user.desk.at == (30, 30)
    user.look((300, 300), 4)
    assert (user.desk.at, user.desk.events) == ((300, 300), [])


def test_dozing_pauses_and_gaze_alone_resumes():
    user = User().choose("keep")
    user.look(None, 10.5)
    place = user.desk.at
    user.look(SOMEWHERE, 3)
    assert (user.controller.mode, user.desk.at, user.controller.interval_s) == (
        Mode.PAUSED,
        place,
        0.25,
    )
    user.unlock()
    user.look(SOMEWHERE, 4)
    assert (user.controller.mode, user.desk.at, user.desk.events) == (Mode.FOLLOWING, SOMEWHERE, [])


def test_settings_change_by_gaze_and_are_saved():
    user = User().choose("settings")
    user.pick("dwell_s")
    user.look((160, 133), 5)
    user.pick("eyes")
    assert (Settings.load().dwell_s, Settings.load().eyes) == (1.2, "both")  # neither eye was seen


@pytest.mark.parametrize(("gone_s", "is_open"), [(25, True), (40, False)])
@pytest.mark.parametrize("lost", ["face", "camera"])
def test_a_page_waits_a_while_for_a_lost_face_or_camera(lost, gone_s, is_open):
    user = User().choose("settings")
    if lost == "face":
        user.look(None, gone_s, status="no_face", person=None)
        assert user.view.things == (Banner("No face in view."),)
    else:
        user.controller.step(Outage("Camera 0 stopped."))
        user.time_s += gone_s
    user.look(SOMEWHERE, 0.2)
    assert ("dwell_s" in [button.key for button in user.view.all(Button)]) == is_open


def test_a_lost_face_disarms_a_click():
    user = User().choose("left")
    user.look(None, 2, status="no_face", person=None)
    for point in (SOMEWHERE, (100, 100)):
        user.look(point, 3)
    assert user.desk.events == []


def test_a_strangers_closed_eyes_neither_click_nor_pause():
    user = User(trigger="blink").choose("keep")
    user.look(SOMEWHERE, 1)
    user.look(None, 0.9, person=1)
    user.look(SOMEWHERE, 1)
    user.look(None, 11, person=1)
    assert (user.desk.events, user.controller.mode) == ([], Mode.CLICKING)
