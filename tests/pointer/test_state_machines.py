import math
import plistlib
import sys
from pathlib import Path

import pytest
from helpers import looking_at
from hypothesis import given
from hypothesis import strategies as st
from rig import Desk

from gazeline.desktop import autostart
from gazeline.desktop.mouse import Mouse, Placement
from gazeline.pointer import supervisor
from gazeline.signals.dwell import Dwell
from gazeline.signals.gestures import Gesture, Gestures


def fired(things):
    dwell = Dwell(duration_s=0.95)
    return [
        n for n, thing in enumerate(things) if dwell.update(n / 10, None if thing == "." else thing)
    ]


@pytest.mark.parametrize(
    ("things", "at"),
    [
        ("a" * 40, [10]),
        ("aaaaab" + "a" * 9, [12]),  # jitter across an edge only holds it
        ("aaaaa.." + "a" * 9, [13]),
        ("aaaaa....." + "a" * 9, []),
        ("a" * 12 + "." * 30 + "a" * 12, [10]),  # closing the eyes does not rearm it
        ("a" * 12 + "b" * 9 + "a" * 18, [10, 35]),
    ],
)
def test_dwell(things, at):
    assert fired(things) == at


@given(st.lists(st.floats(0.31, 100), max_size=30))
def test_no_dwell_completes_across_gaps(gaps):
    dwell, time_s = Dwell(0.5), 0
    assert not any(dwell.update(time_s := time_s + gap, "a") for gap in gaps)


def signals(*spans):
    """Spans of seconds: open, closed, open..."""
    gestures = Gestures()
    points = [
        None if n % 2 else (0, 0) for n, span in enumerate(spans) for _ in range(round(30 * span))
    ]
    found = [gestures.update(looking_at(n / 30, point)) for n, point in enumerate(points)]
    return [gesture for gesture in found if gesture]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ((1, 0.15, 0.5, 0.3, 0.5, 0.2, 2), []),
        ((1, 0.8, 1), [Gesture.LONG_BLINK]),
        ((1, 4, 2), []),
        ((1, 0.8, 0.4, 0.8, 1, 0.8, 2), [Gesture.PATTERN]),
        ((1, 0.8, 3, 0.8, 3, 0.8, 3), [Gesture.LONG_BLINK] * 3),
        ((1, 25, 2), [Gesture.ASLEEP]),
    ],
)
def test_blinks(spans, expected):
    assert signals(*spans) == expected


@pytest.mark.parametrize(
    ("scaling", "in_pixels", "far"),
    [
        (1, True, (-1, 799)),
        (1.25, True, (319, 999)),
        (2, True, (1279, 1599)),
        (2, False, (-1, 799)),
    ],
)
def test_corners_of_a_scaled_monitor_left_of_the_primary(scaling, in_pixels, far):
    desk = Desk()
    mouse = Mouse(desk, Placement.of((-1280, 0), (1280, 800), scaling, in_pixels), (1600, 1000))
    mouse.move((-50, -50))
    assert desk.at == (-1280, 0)
    mouse.move((1600, 1000))
    assert desk.at == far
    assert not mouse.moved_by_hand()


def test_starting_at_login(gazeline):
    gazeline("point", "--at-login")
    assert f'Exec="{sys.executable}" -m gazeline point' in autostart.entry().read_text()
    gazeline("point", "--not-at-login")
    assert not autostart.is_on()
    assert rb'Exec="/a b/\\$c%%"' in autostart.content("/a b/$c%", "linux")
    assert plistlib.loads(autostart.content("/a&b", "darwin"))["ProgramArguments"][0] == "/a&b"


@pytest.mark.parametrize(("last_status", "result"), [(0, 0), (supervisor.REFUSED, 1)])
def test_a_crash_releases_the_buttons_and_restarts(last_status, result):
    script = (
        "import os; n = len(os.listdir()); open(str(n), 'w'); "
        f"os.kill(os.getpid(), 9) if n < 2 else exit({last_status})"
    )
    released = []
    assert (
        supervisor.supervise([sys.executable, "-c", script], lambda: released.append(1), math.inf)
        == result
    )
    assert (len(released), len(list(Path().iterdir()))) == (2, 3)
