import math

import numpy as np
import pytest
from helpers import looking_at
from hypothesis import given
from hypothesis import strategies as st

from gazeline.movements.events import find_events
from gazeline.signals.fixations import regard_deg
from gazeline.signals.smoothing import Smoother

PLACES = [(200, 200), (900, 250), (600, 650), (150, 600)]


def scan(noise_px=12):
    """Half a second on each place, with a blink of 0.2 s before the last."""
    points = np.repeat(PLACES, 15, axis=0) + np.random.default_rng(0).normal(0, noise_px, (60, 2))
    points = [*map(tuple, points[:45]), *[None] * 6, *map(tuple, points[45:])]
    return [looking_at(n / 30, point) for n, point in enumerate(points)]


def test_a_known_scan_gives_its_events():
    events = sorted(find_events(scan()), key=lambda event: event.start_s)
    assert [event.kind[0] for event in events] == list("fsfsfbf")
    fixations = [event for event in events if event.kind == "fixation"]
    assert np.array([event.screen_px for event in fixations]) == pytest.approx(
        np.array(PLACES), abs=12
    )
    assert [event.start_s for event in fixations] == pytest.approx([0, 0.5, 1, 1.7])
    assert events[1].amplitude_deg == pytest.approx(17.5, abs=0.7)
    assert events[5].duration_s == pytest.approx(0.2)


def test_pymovements_finds_the_same_fixations():
    from pymovements.events import idt

    samples = scan()[:45]
    theirs = idt(
        np.array([regard_deg(s) for s in samples]), np.arange(45) * 33, 99, dispersion_threshold=4
    )
    ours = [event for event in find_events(samples) if event.kind == "fixation"]
    spans_ms = np.array([(event.start_s, event.end_s) for event in ours]) * 990
    assert spans_ms == pytest.approx(theirs.frame.select("onset", "offset").to_numpy(), abs=34)


def test_a_gap_or_a_long_closure_is_neither_fixation_nor_blink():
    times = [*np.arange(0, 0.5, 1 / 30), *np.arange(5, 7, 1 / 30)]
    samples = [looking_at(t, None if t > 5.5 else (100, 100)) for t in times]
    assert [event.kind for event in find_events(samples)] == ["fixation", "fixation", "closure"]


@given(st.floats(70, 1500), st.floats(0, math.tau), st.integers(0, 99))
def test_smoothing_is_steady_and_settles_within_150_ms(distance, angle, seed):
    smoother = Smoother(jump=50)
    noise = np.random.default_rng(seed).uniform(-10, 10, (36, 2))
    target = (distance * math.cos(angle), distance * math.sin(angle))
    points = [
        smoother.update(n / 30, tuple(noise[n] + (target if n >= 30 else (0, 0))))
        for n in range(36)
    ]
    assert np.abs(np.diff(points[15:30], axis=0)).max() < 2
    assert math.dist(points[33], target) < 15  # 100 ms after the first sample there


def test_one_stray_sample_moves_nothing():
    smoother = Smoother(jump=50)
    assert {smoother.update(n / 30, (900, 0) if n == 5 else (0, 0)) for n in range(9)} == {(0, 0)}
