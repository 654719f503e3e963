import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
cv2.setNumThreads(1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def own_home(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's files, desktop or chosen model."""
    monkeypatch.setenv("GAZELINE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("GAZELINE_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    for name in ("GAZELINE_MODEL", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    random.seed(0)


@pytest.fixture(scope="session")
def data():
    if "GAZELINE_DATA" not in os.environ:
        pytest.skip("needs the real data: set GAZELINE_DATA to its folder")
    return Path(os.environ["GAZELINE_DATA"])


@pytest.fixture(scope="session")
def p00(data):
    from people import person

    return person("p00")


@pytest.fixture(scope="session")
def p01(data):
    from people import person

    return person("p01")


@pytest.fixture(scope="session")
def sitting(p00):
    """The frames of one of p00's days: twelve to calibrate on, and the rest."""
    day = p00.long_days()[0]
    looks = p00.on_grid(day)
    return looks, [frame for frame in day if frame not in looks]


@pytest.fixture(scope="session")
def profile(p00, sitting):
    from people import TWIN

    from gazeline import Tracker

    return p00.calibrate(Tracker(p00.setup, model=TWIN), {n: p00.image(n) for n in sitting[0]})


@pytest.fixture
def gazeline(capsys, monkeypatch):
    """Runs the command in this process. It must succeed, or else fail with one plain message."""
    from gazeline.cli.main import main

    def run(*words, fails_with=None):
        monkeypatch.setattr(sys, "argv", ["gazeline", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        captured = capsys.readouterr()
        if fails_with is None:
            assert not end.value.code, captured.err
        else:
            assert fails_with in str(end.value.code)
            assert "\n" not in end.value.code
        return captured

    return run


@pytest.fixture
def xvfb(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x800x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.delenv("QT_QPA_PLATFORM", raising=False)
        yield
        server.terminate()
