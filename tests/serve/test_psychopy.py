"""The examples, under PsychoPy itself and its Gazepoint plug-in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filming import film, frames_of
from helpers import COMMAND, SETUP, rows, write

EXAMPLES = Path(__file__).parents[2] / "examples"
# Only what these examples load: all of PsychoPy would bring a second OpenCV and a second Qt.
PACKAGES = """psychopy==2026.2.5 psychopy-eyetracker-gazepoint==0.0.5 pyglet==1.5.27 gevent greenlet
zope.event zope.interface msgpack-numpy python-bidi arabic-reshaper freetype-py i18next distro
pyserial requests urllib3 certifi idna charset-normalizer ujson json_tricks"""


@pytest.fixture(scope="module")
def installed(data, tmp_path_factory):
    if sys.version_info >= (3, 13):
        pytest.skip("PsychoPy needs Python 3.12 or older")
    folder = tmp_path_factory.mktemp("psychopy")
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--target", folder]
    subprocess.run([*install, *PACKAGES.split()], check=True)
    return folder


@pytest.fixture
def example(installed, xvfb, tmp_path):
    def run(name, *words):
        environment = os.environ | {"PYTHONPATH": str(installed), "HOME": str(tmp_path)}
        command = [sys.executable, EXAMPLES / name, *map(str, words)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_session_in_psychopy(example, gazeline, p00, sitting, profile):
    profile.save("p.profile")
    middle = p00.nearest((640, 400), sitting[1])
    video = film(Path("v.mp4"), frames_of(p00, [(0, middle)], 30, shrink=2))
    assert "on 5 points" in example("psychopy_session.py", "p01", video, "p.profile")
    gazeline("analyse", "p01.csv", "-o", "out")
    quality = rows("out/quality.csv")
    assert [(row["trial"], row["left"]) for row in quality] == [("1", "cat"), ("2", "dog")]
    assert all(float(row["valid"]) > 0.5 for row in quality)


def test_the_gazepoint_plug_in_gets_samples_in_its_trial_and_gives_markers(example, data):
    words = ["serve", "--opengaze", "--port", "0", "--loop", "--record", "gaze.csv", "--setup"]
    words += [write("setup.toml", SETUP), "--source", data / "videos/one-face.mp4"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as server:
        try:
            said = example("psychopy_gazepoint.py", server.stderr.readline().split()[-1].strip("."))
        finally:
            server.terminate()
    assert int(said.split(" samples fell")[0].split()[-1]) > 20
    start, end = rows("gaze.markers.csv")
    assert (start["marker"], end["marker"]) == ("trial 1 start", "trial 1 end")
    assert float(end["time_s"]) - float(start["time_s"]) > 1.9
