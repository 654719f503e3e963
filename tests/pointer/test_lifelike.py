"""The whole pointer against a user with lifelike habits and made-up errors."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_user import MadeUpEyes, MadeUpRig, PursuingEyes
from replay import PLAIN, SLOW

from gazeline.interact.choosing import CLOSE, MORE, Cell, in_pages
from gazeline.interact.drift import Drift
from gazeline.interact.view import Banner, Tab


@pytest.mark.parametrize("kind", [MadeUpEyes, PursuingEyes])
@pytest.mark.parametrize("scatter_mm", [15, 22])
def test_small_targets_are_hit(kind, scatter_mm):
    assert MadeUpRig(scatter_mm, kind=kind).clicks(100)["hit"] >= 0.93


@pytest.mark.parametrize("scatter_mm", [15, 22, 28])
def test_commands_are_seldom_wrong(scatter_mm):
    assert MadeUpRig(scatter_mm, rate_hz=15).commands(160)["wrong_command"] <= 0.015


@pytest.mark.parametrize("scatter_mm", [15, 22])
@pytest.mark.parametrize("doing", ["reading", "looking_around"])
def test_an_hour_of_looking_does_nothing(doing, scatter_mm):
    rig = MadeUpRig(scatter_mm, rate_hz=10)
    settings = rig.stage.settings
    rig.wander(getattr(rig.user, doing)(), 3600)
    assert (rig.desk.events, rig.stage.settings) == ([], settings)


def says(label):
    return lambda view: any(tab.label == label for tab in view.all(Tab))


def test_reading_in_scroll_turns_no_wheel():
    rig = MadeUpRig(rate_hz=10)
    for _ in range(10):
        rig.idle()
        rig.run(rig.user.until(says("Scroll what?"), "scroll", "menu"))
        rig.eyes.jump_to((600, 400))
        rig.wait(1.5)
        rig.run(rig.user.until(lambda view: rig.desk.events, "down"))
        rig.eyes.jump_to((600, 400))
        rig.wait(1)
        assert says("Scroll")(rig.view) and rig.desk.events
        rig.desk.events.clear()
        rig.wander(rig.user.reading(), 120)
        assert rig.desk.events == []


def test_a_slow_person_clicks_pauses_and_resumes():
    rig = MadeUpRig(habits=SLOW, rate_hz=10, dwell_s=2.2)
    assert rig.clicks(20)["hit"] >= 0.9
    rig.run(rig.user.until(says("Paused"), "pause", "menu"))
    assert rig.controller.is_paused
    rig.run(rig.user.until(lambda view: view.find(Banner), "resume"))
    assert not rig.controller.is_paused


def test_confirmed_looks_remove_an_offset():
    rig = MadeUpRig(scatter_mm=10, habits=PLAIN, rate_hz=15)
    rig.eyes.offset_mm = (-15, 12)
    rig.clicks(25)
    assert rig.stage.drift.shift_mm((0, 0)) == pytest.approx((15, -12), abs=7)


@given(st.floats(-500, 500), st.floats(-500, 500), st.floats(0, 1e5))
def test_no_single_wrong_look_pulls_the_gaze_far(x, y, after_s):
    drift = Drift(error_mm=20)
    drift.learn(0, (0, 0), (0, 0))
    drift.learn(after_s, (1, -1), (x, y))
    assert math.hypot(*drift.shift_mm((1, -1))) < 5


@given(st.integers(0, 40), st.sampled_from([2, 4, 6, 8, 10]))
def test_pages_hold_every_cell_once_and_a_way_out(count, room):
    cells, leave = [Cell(key=str(n), label="") for n in range(count)], Cell(key=CLOSE, label="")
    pages = in_pages(cells, room, leave)
    shown = [cell for page in pages for cell in page if cell]
    assert {len(page) for page in pages} == {room}
    assert [cell for cell in shown if cell.key not in (CLOSE, MORE)] == cells
    assert leave in shown
