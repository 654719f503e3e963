"""The rules over time, on made-up lids."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import looking_at
from hypothesis import given
from hypothesis import strategies as st

from gazeline import GazelineError
from gazeline.tracking.blinks import BlinkWatch
from gazeline.tracking.eyelids import Eyelids
from gazeline.tracking.look_ahead import with_whole_blinks
from gazeline.tracking.sample import Eye

LETTERS = {"steady": ".", "falling": "f", "blinking": "b", "shut": "#", "hidden": "H"}
OPEN = [1.0] * 10
anyone = given(st.floats(0.12, 0.45))


def looked_ahead(numbered):
    frames = with_whole_blinks((number, [sample]) for number, sample in numbered)
    return [(number, sample) for number, (sample,) in frames]


def lids(gap, closure=0.0, hidden=(False, False)):
    hidden = np.array(hidden, float)
    closed = (1 - hidden) * (closure > 0.5)
    return Eyelids(
        gap=np.full(2, gap),
        closure=np.full(2, closure),
        pitch_rad=np.zeros(2),
        is_open=closed + hidden == 0,
        closed_chance=closed,
        hidden_chance=hidden,
    )


def phases(frames, rate_hz=30):
    watch = BlinkWatch()
    return "".join(LETTERS[watch.update(n / rate_hz, frame)] for n, frame in enumerate(frames))


@anyone
def test_a_blink_is_caught_from_edge_to_edge_however_wide_the_eyes_are(usual):
    shares = [*OPEN, 0.9, 0.6, 0.1, 0.3, 0.6, 0.8, 0.9, 1, 1]
    assert phases([lids(usual * s, 1 - s) for s in shares])[9:] == ".fb##bbb.."


@anyone
def test_a_shallow_dip_that_comes_straight_back_was_a_blink(usual):
    shares = [*OPEN, 0.85, 0.78, 0.92, 1, 1]
    assert phases([lids(usual * s, (1 - s) / 3) for s in shares])[9:] == ".ffb.."


@pytest.mark.parametrize("rate_hz", [15, 30, 60])
@anyone
def test_a_look_down_and_back_is_no_blink(rate_hz, usual):
    shares = [*OPEN, 0.85, *[0.7] * round(0.25 * rate_hz), 0.85, *OPEN]
    found = phases([lids(usual * share) for share in shares], rate_hz)
    assert set(found) == {".", "f"}
    assert found.count("f") / rate_hz <= 0.21


def test_lids_that_sink_slowly_stay_steady():
    assert set(phases([lids(gap) for gap in np.linspace(0.35, 0.15, 300)])) == {"."}


def test_a_noisy_camera_raises_the_bar():
    gaps = np.random.default_rng(0).normal(0.3, 0.015, 600)
    found = phases([lids(gap) for gap in gaps])
    assert found.count("b") < 6
    assert found.count(".") > 560


def test_a_clip_that_begins_in_a_blink():
    found = phases([lids(0.3 * s, 1 - s) for s in (0.1, 0.6, 0.85, *OPEN)])
    assert found.startswith("#bbb")
    assert found.endswith("....")


def test_a_hand_that_passes_for_one_closed_eye_is_no_closure():
    assert phases([lids(0.3)] * 3 + [lids(0, 1, (True, False))] * 3) == "...HHH"


def test_someone_with_one_eye_can_close_it():
    patched = (True, False)
    assert phases([lids(0.3, 0, patched)] * 3 + [lids(0, 1, patched)] * 3) == "...###"


def test_a_cover_that_comes_and_goes_is_never_a_blink():
    frames = [lids(0.3)] * 5 + [lids(0.2, 0.3), lids(0, 1)] + [lids(0, 0, (True, True))] * 4
    found = phases([*frames, lids(0, 1), lids(0.2, 0.3), *[lids(0.3)] * 8])
    assert found.startswith(".....b#HHHHHH")
    assert set(found[7:]) == {"H", "."}
    statuses = {"b": "eyes_closed", "#": "eyes_closed", "H": "eyes_hidden", ".": "no_face"}
    live = [looking_at(n / 30, None, status=statuses[letter]) for n, letter in enumerate(found)]
    assert "eyes_closed" not in [sample.status for _, sample in looked_ahead(enumerate(live))]


def test_a_wink_leaves_the_other_eye_working():
    wink = replace(
        lids(0.3), gap=np.array([0, 0.3]), closure=np.array([1, 0]), is_open=np.array([False, True])
    )
    assert set(phases([lids(0.3)] * 5 + [wink] * 30)) == {"."}


def test_a_file_that_ends_as_the_lids_fall():
    ending = [
        replace(
            falling(n / 30), left=Eye(centre_mm=(0, 0, 500), openness=openness, gaze_rad=(0, 0))
        )
        for n, openness in enumerate([0.9, 0.6])
    ]
    assert {sample.status for _, sample in looked_ahead(enumerate(ending))} == {"eyes_closed"}


def falling(time_s):
    return looking_at(time_s, (600, 400), lids_moving=True)


@pytest.mark.parametrize("next_status", ["ok", "eyes_closed", "eyes_hidden"])
def test_a_file_gives_falling_lids_the_status_that_follows(next_status):
    last = looking_at(0.3, (600, 400) if next_status == "ok" else None, status=next_status)
    given = [looking_at(0, (600, 400)), falling(0.1), falling(0.2), last]
    numbers, samples = zip(*looked_ahead(enumerate(given)), strict=True)
    assert numbers == (0, 1, 2, 3)
    assert [sample.status for sample in samples] == ["ok", *[next_status] * 3]
    assert all((sample.screen_px is None) == (sample.status != "ok") for sample in samples)


def test_held_frames_are_not_lost_when_the_file_breaks():
    def damaged():
        yield 0, [falling(0)]
        raise GazelineError("damaged")

    results = with_whole_blinks(damaged())
    assert next(results)[0] == 0
    with pytest.raises(GazelineError):
        next(results)
