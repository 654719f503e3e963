import numpy as np
import pytest
from helpers import looking_at, write

from gazeline import GazelineError
from gazeline.geometry.scene import Scene
from gazeline.movements.attention import Attention

ROOM = """
[camera]
translation_mm = [1000, 0, 0]
[[plane]]
name = "wall"
centre_mm = [1000, 0, -500]
size_mm = [2000, 2000]
[[sphere]]
name = "ball"
centre_mm = [1000, 0, 0]
radius_mm = 50
[[box]]
name = "crate"
centre_mm = [1200, 0, 0]
size_mm = [100, 100, 100]
[[box]]
name = "behind the wall"
centre_mm = [500, 0, -700]
size_mm = [200, 200, 200]
"""


@pytest.mark.parametrize(
    ("towards", "name", "point"),
    [
        ((0, 0, 0), "ball", (1000, 0, 50)),
        ((200, 0, 50), "crate", (1200, 0, 50)),
        ((200, 60, 50), "crate", (1200, 50, 50)),
        ((0, 300, 0), "wall", (1000, 600, -500)),
        ((-500, 0, -700), "wall", (583.3, 0, -500)),
        ((0, 0, 900), None, None),
    ],
)
def test_what_a_ray_falls_on(towards, name, point):
    hit = Scene.load(write("room.toml", ROOM)).looked_at(
        (0, 0, 500), np.subtract(towards, (0, 0, 500)), 2
    )
    assert (hit and hit.name) == name
    assert hit is None or hit.point_mm == pytest.approx(point, abs=1.5)


def test_a_dwell_is_raised_once_and_survives_a_blink():
    attention = Attention(Scene.load(write("room.toml", ROOM)), dwell_s=0.8)
    samples = [looking_at(n / 30, None if 10 < n < 15 else (640, 0)) for n in range(90)]
    assert [sample.frame for sample in samples if attention.update(sample).dwell] == [24]


def test_two_objects_of_one_name_are_refused():
    with pytest.raises(GazelineError, match="two objects named ball"):
        Scene.load(write("room.toml", ROOM.replace("crate", "ball")))


def test_a_program_moves_an_object_while_it_runs():
    attention, ahead = Attention(Scene.load(write("room.toml", ROOM))), looking_at(0, (640, 0))
    attention.scene = attention.scene.moved("ball", (0, 0, 0)).moved(
        "crate", np.array([[1000], [0], [0]])
    )
    assert attention.update(ahead).hit.name == "crate"
    for name, place in (
        ("cup", (0, 0, 0)),
        ("ball", (0, np.nan, 0)),
        ("ball", (1, 2)),
        ("ball", None),
    ):
        with pytest.raises(GazelineError, match=name):
            attention.scene.moved(name, place)
