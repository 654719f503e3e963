"""The pointer's logic, on samples that are made up and exact."""

import math

import numpy as np
import pytest
from helpers import looking_at, tick_of
from made_up_user import made_up_stage
from rig import Desk

from gazeline.desktop.mouse import Mouse, Placement
from gazeline.interact.recovery import OFFER
from gazeline.interact.settings import Settings
from gazeline.interact.view import Banner, Button, Caption, Marker, Tab, Target, View, Zoom
from gazeline.pointer.controller import Controller
from gazeline.sources.live import Outage

TAB, MIDDLE, SOMEWHERE = (1270, 400), (640, 400), (700, 300)


class User:
    def __init__(self, **settings):
        self.stage = made_up_stage(**{"fine": "off"} | settings)
        self.desk, self.time_s = Desk(), 0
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
        return self

    def look_until_it_changes(self, point):
        def what():
            buttons = [(button.key, button.detail) for button in self.view.all(Button)]
            return buttons, [dot.point for dot in self.view.all(Target)]

        before = what()
        return self.look(point, 3, until=lambda: what() != before)

    def button(self, key):
        return next((button for button in self.view.all(Button) if button.key == key), None)

    def pick(self, key):
        while not self.button(key):
            self.pick("more")
        if self.view.find(Caption):
            self.look(MIDDLE, 0.3)
        return self.look_until_it_changes(self.button(key).box.centre)

    def through_gate(self, key):
        self.look(SOMEWHERE, 0.2).look(TAB, 3, until=lambda: self.view.find(Target))
        self.look_until_it_changes(self.view.find(Target).point).pick(key)
        if dot := self.view.find(Target):
            self.look_until_it_changes(dot.point)
        return self

    def choose(self, key):
        self.through_gate("left") if key == "left" else self.through_gate("menu").pick(key)
        if self.button("yes"):
            self.pick("yes")
        return self.look((900, 50) if self.view.find(Tab) else MIDDLE, 0.1)

    def follow(self, target, error=(0, 0), duration_s=6):
        """Until there is an event, with a lasting error."""
        for _ in range(30 * duration_s):
            zoom = self.view.find(Zoom)
            self.look(tuple(np.add(zoom.shown(target) if zoom else target, error)), 1 / 30)
            if self.desk.events or (zoom and not self.view.find(Zoom)):
                break
        return self


def test_looking_does_not_click_and_arming_gives_one():
    user = User().look((100, 700), 10)
    assert (user.desk.events, user.desk.at) == ([], (100, 700))
    user.choose("right").look(SOMEWHERE, 2).look((100, 700), 5)
    assert user.desk.events == [("right", pytest.approx(SOMEWHERE, abs=3))]


def test_a_click_takes_the_tab_a_dot_a_key_and_the_target():
    user = User(fine="zoom").look(TAB, 0.3).look((640, 30), 0.3).look((60, 400), 0.3)
    assert user.follow((900, 600)).desk.events == [("left", pytest.approx((900, 600), abs=3))]


@pytest.mark.parametrize(
    "looks",
    [
        [(TAB, 1.5), ((640, 30), 0.3), ((60, 400), 0.3)],
        [(TAB, 0.3), (MIDDLE, 0.3), ((640, 30), 0.3), ((60, 400), 0.3)],
        [(TAB, 0.3), ((640, 30), 1.5), ((60, 400), 0.3)],
        [((1100, 400), 0.3), ((1200, 400), 0.25), ((640, 30), 0.3), ((60, 400), 0.3)],
    ],
    ids=["late at the dot", "a look between", "late at the key", "reading up to the tab"],
)
def test_other_ways_through_those_places_arm_nothing(looks):
    user = User(fine="zoom").look((1050, 400) if len(looks) == 4 else SOMEWHERE, 0.3)
    for point, duration_s in looks:
        user.look(point, duration_s)
    assert user.follow((900, 600)).desk.events == []


@pytest.mark.parametrize("fine", ["off", "zoom"])
def test_resting_where_the_last_key_was_does_not_click(fine):
    user = User(fine=fine).through_gate("left")
    assert user.look(MIDDLE if fine == "off" else (67, 400), 15).desk.events == []


@pytest.mark.parametrize("place", [(20, 400), TAB, (0, 0), (1279, 799), (640, 0)])
def test_a_stare_at_an_edge_is_not_taken_for_following(place):
    assert User(fine="zoom").choose("left").look(place, 12).desk.events == []


@pytest.mark.parametrize("fine", ["off", "zoom"])
def test_a_gaze_that_cannot_find_the_tab_still_ends_keep_clicking(fine):
    user = User(fine=fine).choose("keep").look((1270, 10), 8)
    assert len(user.desk.events) <= (fine == "off")
    assert user.look((100, 700), 5).view.find(Tab).label == "Menu"


def test_a_switch_clicks_beside_the_tab():
    user = User(trigger="switch").look((1150, 400), 0.6).look((1150, 400), 1 / 30, switched=True)
    assert user.desk.events == [("left", (1150, 400))]


def test_blinks_that_click_are_no_pattern():
    user = User(trigger="blink").choose("keep")
    for point in (SOMEWHERE, (100, 100), (300, 600)):
        user.look(point, 0.8).look(None, 0.8).look(point, 0.8)
    assert (len(user.desk.events), user.view.find(Target)) == (3, None)


def test_a_recentring_does_not_end_a_pause():
    user = User()
    for command in ("pause", "recentre"):
        user.controller.command(command)
    assert user.look((100, 100), 9).view.find(Tab).label == "Paused"


def test_a_pause_on_the_last_dot_chooses_nothing():
    user = User().through_gate("menu").look(MIDDLE, 10)
    assert user.view.find(Caption).title == "Menu 1 of 3"


def test_keep_clicking_is_confirmed_first_and_is_left_without_a_click():
    user = User().through_gate("menu").pick("keep").pick("no").look(SOMEWHERE, 2)
    user.choose("keep").look(SOMEWHERE, 4).look((100, 100), 4)
    user.look((1080, 330), 1.2).look(SOMEWHERE, 2)  # the tab, missed by 4.5 cm
    assert [place for _, place in user.desk.events] == [
        pytest.approx(place, abs=3) for place in (SOMEWHERE, (100, 100))
    ]


def test_the_pointer_stays_put_while_aiming_and_after_a_click():
    user = User(fine="zoom").choose("left").follow((200, 60))
    moves, user.desk.move = [], lambda *point: moves.append(point)
    user.look((300, 60), 2).choose("left").look((400, 60), 0.3)
    assert moves == []
    user.look((300, 700), 70)
    assert moves[-1] == pytest.approx((300, 700), abs=30)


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
    place = user.look(SOMEWHERE, 0.6).desk.at
    user.look(**{"point": (700, 300), "duration_s": 0.1} | doubt)
    user.look(**{"point": (200, 600), "duration_s": 5, "switched": True} | doubt)
    assert (user.desk.events, user.desk.at) == ([], place)


def test_a_corner_is_reached_from_beyond_it():
    user = User()
    user.look((1380, 870), 0.3)
    assert user.desk.at == (1279, 799)


@pytest.mark.parametrize("target", [(20, 780), (1275, 3), (640, 400), (100, 400), (900, 10)])
@pytest.mark.parametrize("error", [(100, -90), (-120, 60)])
def test_zoom_beats_a_lasting_error(target, error):
    user = User(fine="zoom").choose("left").follow(target, error)
    assert user.desk.events[0][1] == pytest.approx(target, abs=11)


def test_a_blink_as_the_zoom_begins_is_no_stare():
    user = User(fine="zoom").choose("left")
    user.look(SOMEWHERE, 1, until=lambda: user.view.find(Zoom)).look(SOMEWHERE, 0.6)
    assert user.look(None, 0.35).follow(SOMEWHERE).desk.events


def test_a_zoom_in_a_corner_is_mostly_desktop():
    user, shares = User(fine="zoom").choose("left"), []
    while not user.desk.events:
        zoom = user.view.find(Zoom)
        x, y = zoom.shown((0, 0)) if zoom else (0, 0)
        shares.append((1 - x / 1280) * (1 - y / 800))
        user.look((x, y), 1 / 30)
    assert min(shares) > 0.6


@pytest.mark.parametrize(
    "instead", ["stare", "cancel", "close the eyes", "look away", "no picture"]
)
def test_a_zoom_that_is_not_followed_clicks_nothing(instead):
    user = User(fine="zoom").choose("left")
    user.look(SOMEWHERE, 1, until=lambda: user.view.find(Zoom))
    if instead == "no picture":
        user.stage.has_desktop = lambda: False
        user.follow(SOMEWHERE, duration_s=10)
    else:
        cancel = user.button("cancel").box.centre
        user.look({"stare": SOMEWHERE, "cancel": cancel, "look away": (2000, 0)}.get(instead), 2.5)
    assert (user.desk.events, user.view.find(Tab).label) == ([], "Menu")


def test_a_turn_of_the_head_moves_finely_while_gaze_jitter_does_not():
    user = User(fine="head").choose("left")
    user.look(SOMEWHERE, 0.5)
    assert user.view.find(Marker).point == pytest.approx(SOMEWHERE, abs=3)
    user.look((780, 250), 2, head_rad=(math.radians(-1), math.radians(2), 0))
    assert user.desk.events[0][1] == pytest.approx((700 + 2 * 13.4, 300 + 13.4), abs=2)


def test_a_long_blink_clicks_where_the_eyes_were_before_the_lids_fell():
    user = User(trigger="blink").choose("left")
    user.look(SOMEWHERE, 3)
    user.look((700, 600), 0.1)
    user.look(None, 0.9)
    assert user.desk.events == []
    user.look((100, 100), 1)
    assert user.desk.events == [("left", pytest.approx(SOMEWHERE, abs=3))]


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
    user = User().look((700, 600), 0.2, lids_moving=True)
    assert user.look(None, 0.1).look(SOMEWHERE, 1 / 30).desk.at == SOMEWHERE
    user.choose("left").look(SOMEWHERE, 0.4).look(SOMEWHERE, 2, lids_moving=True)
    assert user.desk.events == []


def test_a_switch_pressed_as_the_lids_fall_clicks_where_the_gaze_was():
    user = User(trigger="switch")
    user.look((700, 600), 1 / 30, switched=True, lids_moving=True)
    assert user.desk.events == [("left", SOMEWHERE)]


def test_a_switch_clicks_without_arming():
    user = User(trigger="switch")
    user.look(SOMEWHERE, 1 / 30, switched=True)
    assert user.desk.events == [("left", SOMEWHERE)]


def test_a_drag_presses_only_once_both_ends_are_known():
    user = User().choose("drag").look(SOMEWHERE, 1.5)
    assert user.desk.events == []
    user.look((200, 500), 2)
    assert user.desk.events == [
        ("down", pytest.approx(SOMEWHERE, abs=3)),
        ("up", pytest.approx((200, 500), abs=3)),
    ]


INTERRUPTIONS = {
    "exit": lambda user: user.controller.close(),
    "camera": lambda user: user.controller.step(Outage("Camera 0 stopped.")),
    "covered": lambda user: user.look(None, 2, status="no_face", person=None),
    "hand": lambda user: user.desk.move(5, 5) or user.look(SOMEWHERE, 0.1),
}


@pytest.mark.parametrize("how", INTERRUPTIONS)
def test_an_interrupted_drag_does_nothing_or_ends_where_it_was_meant_to(how):
    user = User().choose("drag").look(SOMEWHERE, 1.5)
    INTERRUPTIONS[how](user)
    assert user.look((200, 500), 5).desk.events == []
    user.choose("drag").look(SOMEWHERE, 1.5).look((200, 500), 2, until=lambda: user.desk.events)
    INTERRUPTIONS[how](user)
    assert user.desk.events[1:] == [("up", pytest.approx((200, 500), abs=3))]


def test_cancel_in_a_drag_presses_nothing():
    user = User(fine="zoom").choose("drag").follow(SOMEWHERE)
    user.look((200, 500), 1, until=lambda: user.view.find(Zoom))
    user.look(user.button("cancel").box.centre, 1.2)
    assert (user.desk.events, user.view.find(Tab).label) == ([], "Menu")


def test_scrolling_takes_the_tab_and_an_arrow():
    user = User().choose("scroll").look(SOMEWHERE, 1.5).look((640, 790), 2).look((640, 10), 2)
    assert user.desk.events == []
    user.look(TAB, 0.3).look((640, 790), 2).look(MIDDLE, 1).look(TAB, 0.3).look((640, 10), 0.9)
    assert [steps for _, steps in user.desk.events] == [2, 1, 1, 1, 1, -2]
    assert user.desk.at == pytest.approx(SOMEWHERE, abs=3)
    assert user.look(MIDDLE, 1).look(TAB, 2.2).view.find(Tab).label == "Menu"


def test_a_hand_on_the_mouse_takes_over_and_disarms():
    user = User().choose("left")
    user.desk.move(30, 30)
    user.look(SOMEWHERE, 2.5)
    assert user.desk.at == (30, 30)
    user.look((300, 300), 4)
    assert (user.desk.events, user.controller.hand_moves) == ([], 1)


def test_every_frame_is_wanted_only_where_it_matters():
    user = User().look((300, 300), 2)
    assert 1 / 30 < user.controller.interval_s < 1 / 15
    assert user.choose("left").controller.interval_s == 0


def test_dozing_pauses_and_gaze_alone_resumes():
    user = User().choose("keep").look(None, 10.5)
    controller, place = user.controller, user.desk.at
    user.look((300, 300), 3)
    assert (controller.is_paused, user.desk.at, controller.interval_s) == (True, place, 0.25)
    user.through_gate("resume").look((300, 300), 4)
    assert (controller.is_paused, user.desk.events) == (False, [])


@pytest.mark.parametrize(("answer", "dwell_s"), [("yes", 1.2), ("no", 0.8), (None, 0.8)])
def test_settings_change_by_gaze_once_that_is_confirmed(answer, dwell_s):
    user = User().choose("settings").pick("dwell_s")
    user.look(user.button("dwell_s").box.centre, 5).pick("close")
    assert user.view.find(Caption).text == "Dwell time: 1.2 s"
    user.pick(answer) if answer else user.look(MIDDLE, 12)
    assert (Settings.load().dwell_s, user.stage.settings.dwell_s) == (dwell_s, dwell_s)


def test_an_eye_that_cannot_be_seen_is_not_offered():
    user = User().choose("settings").pick("eyes")
    assert user.button("eyes").detail == "both"


def test_a_gaze_between_two_buttons_is_asked_which_it_meant():
    user = User().through_gate("menu").look((400, 90), 1.5)
    assert user.view.find(Caption).title == "Menu 1 of 3"
    user.look((400, 90), 0.5)
    assert [button.key for button in user.view.all(Button)] == ["double", "right"]
    assert user.pick("right").view.find(Tab).label == "Right click"


@pytest.mark.parametrize(("scatter_mm", "count"), [(13, 6), (25, 4)])
def test_a_larger_error_gets_fewer_buttons(scatter_mm, count):
    assert len(User(scatter_mm=scatter_mm).through_gate("menu").view.all(Button)) == count


def test_a_carer_pauses_resumes_and_recentres():
    user = User().choose("left")
    user.controller.command("pause")
    assert user.look(SOMEWHERE, 2).view.find(Tab).label == "Paused"
    user.controller.command("resume")
    assert user.look((100, 100), 2).desk.at == pytest.approx((100, 100), abs=3)
    user.desk.move(5, 5)
    user.look(SOMEWHERE, 0.1).controller.command("recentre")
    assert (user.look(SOMEWHERE, 0.1).view.find(Target).point, user.desk.events) == (MIDDLE, [])


def test_two_tries_that_fall_short_bring_the_offer_of_recovery():
    user = User().look(TAB, 0.3).look((880, 250), 0.5).look(TAB, 0.3).look((880, 250), 0.2)
    assert user.view.find(Target).caption == OFFER


def test_a_switch_still_clicks_after_a_long_aim():
    user = User(trigger="switch").look((1000, 300), 3.5)
    assert user.view.find(Target).caption == OFFER
    assert user.look((1000, 300), 1 / 30, switched=True).desk.events == [("left", (1000, 300))]


def test_nothing_stays_armed_while_the_desktop_takes_no_events():
    user = User().choose("left")
    user.desk.trouble = lambda: "Not allowed."
    assert user.look(SOMEWHERE, 0.2).view == View(Banner("Not allowed."))
    del user.desk.trouble
    assert user.look(SOMEWHERE, 3).desk.events == []


def test_the_screen_is_kept_awake_only_while_open_eyes_are_seen():
    user = User()
    assert user.look((100, 100), 21).desk.is_awake
    assert not user.look(None, 41).desk.is_awake


@pytest.mark.parametrize(("gone_s", "is_open"), [(25, True), (40, False)])
@pytest.mark.parametrize("lost", ["face", "camera"])
def test_a_page_waits_a_while_for_a_lost_face_or_camera(lost, gone_s, is_open):
    user = User().choose("settings")
    if lost == "face":
        user.look(None, gone_s, status="no_face", person=None)
        assert user.view.find(Banner) == Banner("No face in view.")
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
    assert (user.desk.events, user.controller.is_paused) == ([], False)
