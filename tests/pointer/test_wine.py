"""The Windows build, under Wine, installed in a folder with an accent. Wine is not Windows."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import pytest
from helpers import SETUP, rows, write, write_video
from people import TWIN

from gazeline import Profile
from gazeline.personal import home

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
WINE = {
    "WINEDLLOVERRIDES": "winedbg.exe=d;mscoree=;mshtml=;ucrtbase=n,b",
    "WINEDEBUG": "-all",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
}
# Wine 8 lacks what the newest Typer and Qt load, and the WinRT that Qt's theme asks for.
PINS = ["typer==0.19.*", "PySide6-Essentials==6.8.*"]
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
"""Under Wine, Python cannot start on the files that pytest captures with."""
WITHOUT_THEME = """from PySide6.QtGui import QGuiApplication
QGuiApplication.setDesktopSettingsAware(False)
"""


def run(*command):
    done = subprocess.run(command, **PIPES, text=True, errors="replace")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    if not (shutil.which("wine") and shutil.which("micromamba")):
        pytest.skip("needs Wine and micromamba")
    base = tmp_path_factory.mktemp("wine")
    python, uv = base / "python", [sys.executable, "-m", "uv"]
    run("micromamba", "create", "-yp", python, "--platform=win-64", "-cconda-forge", "python=3.12")
    (python / "DLLs/_wmi.pyd").unlink()  # it calls a function that Wine lacks
    run(*uv, "build", "--wheel", "-o", base, ROOT)
    run(
        *(*uv, "pip", "install", "--python-platform=x86_64-pc-windows-msvc"),
        *("--python-version=3.12", "--only-binary=:all:", "--target", python / "Lib/site-packages"),
        *(f"{next(base.glob('*.whl'))}[app]", *PINS),
    )
    write(python / "Lib/site-packages/sitecustomize.py", WITHOUT_THEME)
    environment = WINE | {"WINEPREFIX": str(base / "prefix")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=os.environ | environment, **quiet)
    subprocess.run(["wineserver", "--wait"], env=os.environ | environment, **quiet)
    yield python.rename(base / "José") / "python.exe", environment
    shutil.rmtree(base)


@pytest.fixture
def python(installed, xvfb, monkeypatch):
    program, environment = installed
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "benchmarks"))
    write("setup.toml", SETUP)
    # Or its services would inherit the first program's pipes, and hold them open.
    subprocess.run(["wineserver", "--persistent"], check=True)
    subprocess.run(["wine", "wineboot"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    yield ["wine", program]
    subprocess.run(["wineserver", "--kill"])
    subprocess.run(["wineserver", "--wait"])


@pytest.fixture
def received(python):
    def events():
        lines = Path("received.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines[1:]]

    with subprocess.Popen([*python, HERE / "other_program.py"], **PIPES) as other:
        while not Path("received.jsonl").exists():
            assert other.poll() is None
            time.sleep(0.1)
        yield events
        other.kill()


def test_demo_track_and_the_report(python, data):
    gazeline = [*python, "-m", "gazeline"]
    assert "Grace Hopper" in run(*gazeline, "demo")
    run(*gazeline, "track", data / "videos/one-face.mp4", "-o", "Zoë.csv")
    assert [row["status"] for row in rows("Zoë.csv")].count("ok") > 50
    report = run(*gazeline, "doctor", "--report")
    assert "Windows" in report
    assert "a test move arrived" in report


def test_a_calibration_then_a_click_and_a_drag_that_another_program_receives(
    python, received, data
):
    assert "Saved" in run(*python, HERE / "desktop_user.py", "calibrate", "p00")
    assert Profile.load(home.profile_path()).quality.error_deg < 3.5
    run(*python, HERE / "desktop_user.py", "errands", "p00")
    places = [(400, 300), (400, 300), (300, 500), (800, 250)]
    assert [kind for kind, *_ in received()] == ["down", "up"] * 2
    assert [place for _, *place in received()] == [pytest.approx(p, abs=40) for p in places]


def test_the_supervised_command_starts_and_takes_flags(python, received, p00, profile):
    image = cv2.resize(p00.image(5), (640, 360))
    frames = (cv2.add(image, (n % 3,) * 4) for n in range(900))
    write_video("clip.mp4", frames, list(range(0, 90_000, 100)), quality=20)
    profile.save("me.profile")
    point = [*python, "-m", "gazeline", "point"]
    run(*point, "--set", "trigger=switch", "--set", "fine=off")
    options = ["--source=clip.mp4", "--profile=me.profile", "--setup=setup.toml", "--model", TWIN]
    with subprocess.Popen([*point, *options], **PIPES) as pointer:
        while not received():
            assert pointer.poll() is None, pointer.stderr.read()
            subprocess.run([*point, "--press"], **PIPES)
        run(*point, "--quit")
        assert pointer.wait(30) == 0


TYPING = """
from gazeline.desktop.typist import Typist
typist = Typist()
typist.type("Caf\\xe9 \\u4f60")
for key in ("enter", "backspace", "left", "copy"):
    typist.press(key)
typist.type("x")
typist.close()
assert typist.trouble is None, typist.trouble
"""


def test_typed_text_and_keys_reach_another_program(python, received):
    run(*python, write("typing_test.py", TYPING))
    left, control = 0x1000012, 0x1000021
    while len(received()) < 12:
        time.sleep(0.1)
    assert [key for _, key, _ in received()] == [*"Café 你\r\b", left, control, "\x03", "x"]
    assert received()[-1][-1] == 0  # no modifier is left held
