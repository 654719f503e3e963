import json
import signal
import struct
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
from helpers import COMMAND, SETUP, listener, looking_at, rows, tick_of, write
from scipy.spatial.transform import Rotation

from gazeline import Profile, Tracker
from gazeline.core.camera_id import CameraId
from gazeline.interact.keeper import Keeper
from gazeline.interact.settings import Settings
from gazeline.personal import home
from gazeline.serve.hub import Hub
from gazeline.serve.lsl import THIS_MACHINE_ONLY
from gazeline.serve.udp import OptiKey

EXAMPLES = Path(__file__).parents[2] / "examples"


@contextmanager
def serving(data, *options):
    """The command, on a video that loops. Gives the process and its first line."""
    source = ["--source", data / "videos/one-face.mp4", "--loop", "--setup", write("s.toml", SETUP)]
    with subprocess.Popen(
        [*COMMAND, "serve", *source, *options], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, process.stderr.readline()
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0


def example(name, *words):
    done = subprocess.run(
        [sys.executable, EXAMPLES / name, *words], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_pygazes_own_client_calibrates_records_and_marks(data, xvfb):
    with serving(
        data, "--opengaze", "--port", "0", "--record", "gaze.csv", "--save-profile", "kept.profile"
    ) as (_, line):
        assert "127.0.0.1" in line
        printed = example("pygaze_experiment.py", line.split()[-1].rstrip("."))
    assert "5 calibration points" in printed
    logged = Path("pygaze.tsv").read_text()
    assert len(logged.splitlines()) > 20
    assert "trial%201" in logged
    assert [row["marker"] for row in rows("gaze.csv") if row["marker"]] == ["trial 1"]
    assert [row["marker"] for row in rows("gaze.markers.csv")] == ["trial 1"]
    assert len(Profile.load("kept.profile").looks) >= 4
    assert json.loads(Path("gaze.gazeline.json").read_text())["calibration"]["looks"] >= 4


def test_an_lsl_inlet_gets_stamped_samples_over_loopback_only(data, monkeypatch):
    monkeypatch.setenv("LSLAPICFG", str(write("lsl.cfg", THIS_MACHINE_ONLY).resolve()))
    with serving(data, "--lsl", "--latency-ms", "1500") as (process, _):
        got = [json.loads(line) for line in example("lsl_inlet.py").splitlines()]
        listening = subprocess.run(
            ["ss", "-Hlntup"], capture_output=True, text=True, check=True
        ).stdout
    assert len(got) == 30
    assert any(sample["direction_z"] < -0.9 for sample in got)
    assert min(sample["age_s"] for sample in got) >= 1.49
    addresses = [
        line.split()[4] for line in listening.splitlines() if f"pid={process.pid}," in line
    ]
    assert addresses
    assert all(address.startswith("127.0.0.1") or "%lo:" in address for address in addresses)


LSL_CLIENT = """
import socket, sys, pylsl
(stream,) = pylsl.resolve_byprop("name", "GazelineMarkers", timeout=20)
inlet = pylsl.StreamInlet(stream)
inlet.open_stream(20)
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as client:
    before = pylsl.local_clock()
    client.sendall(b'<SET ID="USER_DATA" VALUE="trial 1" />')
    (text,), stamp = inlet.pull_sample(timeout=20)
print(text, before - 0.005 <= stamp <= pylsl.local_clock() + 0.005)
"""


def test_a_marker_reaches_lsl_with_its_own_time(data, monkeypatch):
    monkeypatch.setenv("LSLAPICFG", str(write("lsl.cfg", THIS_MACHINE_ONLY).resolve()))
    with serving(data, "--lsl", "--opengaze", "--port", "0") as (process, _):
        port = process.stderr.readline().split()[-1].rstrip(".")
        assert example(write("client.py", LSL_CLIENT).resolve(), port) == "trial 1 True\n"


def test_serving_everyone_records_a_row_for_each_face(gazeline, data):
    gazeline(
        "serve", "--source", data / "videos/two-faces.gif", "--people", "all", "-o", "gaze.csv"
    )
    assert [row["person"] for row in rows("gaze.csv")][:4] == ["0", "1", "0", "1"]


def test_a_video_is_sent_to_optikey_and_opentrack_and_ends(gazeline, data):
    with listener() as optikey, listener() as opentrack:
        gazeline(
            "serve",
            "--source",
            data / "videos/one-face.mp4",
            "--setup",
            write("s.toml", SETUP),
            "--invert",
            "z",
            "--optikey",
            "--optikey-port",
            optikey.getsockname()[1],
            "--opentrack",
            "--opentrack-port",
            opentrack.getsockname()[1],
        )
        word, stamp, x, _ = optikey.recv(99).decode().split()
        pose = struct.unpack("<6d", opentrack.recv(99))
    assert (word, 0 < int(x) < 1280) == ("STREAM_DATA", True)
    assert abs(datetime(1, 1, 1) + timedelta(milliseconds=int(stamp)) - datetime.now()) < timedelta(
        minutes=1
    )
    assert pose[2] == pytest.approx(-45, abs=5)


def test_optikey_never_gets_the_same_point_twice_or_a_doubtful_one():
    with listener() as optikey:
        hub = Hub(Tracker(write("s.toml", SETUP)))
        hub.add(OptiKey(*optikey.getsockname(), hub.tracker.screen))
        doubtful = [
            tick_of(looking_at(0, (9, 9)), is_frozen=True),
            tick_of(looking_at(0, (9, 9), person=1)),
            tick_of(looking_at(0, (9, 9), confidence=0.1)),
            tick_of(looking_at(0, (9, 9), lids_moving=True)),
        ]
        hub.run(doubtful + [tick_of(looking_at(0, (500, 300)))] * 3)
        assert [optikey.recv(99).split()[2] for _ in range(3)] == [b"500", b"501", b"500"]


def test_serving_needs_something_to_feed_and_a_screen(gazeline, data):
    gazeline("serve", fails_with="Name what to feed")
    gazeline("serve", "--source", data / "videos/one-face.mp4", "--opengaze", fails_with="--setup")


def test_the_room_examples(gazeline, data):
    video = data / "videos/one-face.mp4"
    assert example("table_top.py", video).split()[-1] == "robot"
    assert (
        json.loads(
            gazeline(
                "serve", "--source", video, "--scene", EXAMPLES / "table_top.toml"
            ).out.splitlines()[0]
        )["dwell"]
        == "robot"
    )
    gazeline("track", video, "--scene", EXAMPLES / "table_top.toml", "-o", "gaze.csv")
    assert rows("gaze.csv")[0]["object"] == "robot"


def test_the_analysis_examples(data):
    assert "fixation" in example("eye_movements.py", data / "videos/one-face.mp4")
    Path("videos").mkdir()
    Path("videos/s1.mp4").symlink_to(data / "videos/one-face.mp4")
    example("analyse_recordings.py", "videos", write("s.toml", SETUP), "out")
    made = {path.name for path in Path("out").rglob("*")}
    assert {
        "s1.csv",
        "s1.html",
        "s1-openface.csv",
        "sub-01_task-gaze_recording-eye1_physio.tsv.gz",
    } <= made


def test_the_udp_example(data):
    with listener() as probe:
        port = str(probe.getsockname()[1])
    with serving(data, "--opentrack", "--opentrack-port", port):
        assert "yaw" in example("udp_listener.py", port)


def test_the_ros_example_has_ross_axes(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    import ros2_gaze

    ros = MagicMock()
    sample = looking_at(0, (0, 800), origin_mm=(100, 200, 500))
    ros.Point = ros.Quaternion = dict
    for name in ("rclpy", "geometry_msgs", "geometry_msgs.msg"):
        monkeypatch.setitem(sys.modules, name, ros)
    monkeypatch.setattr(sys, "argv", ["ros2_gaze.py", "0"])
    monkeypatch.setattr("gazeline.track", lambda source: [sample])
    ros2_gaze.main()
    pose = ros.create_node().create_publisher().publish.call_args[0][0].pose
    right, down, forward = sample.direction
    assert pose.position == {"x": 0.5, "y": -0.1, "z": -0.2}
    sight = Rotation.from_quat(list(pose.orientation.values())).apply([1, 0, 0])
    assert sight == pytest.approx((forward, -right, -down))


LSL_HEADER = """
import pylsl
(stream,) = pylsl.resolve_byprop("type", "Gaze", timeout=20)
print(pylsl.StreamInlet(stream).info().as_xml())
"""


def test_pyxdf_keeps_the_true_times_when_the_rate_falls(data, monkeypatch):
    import pyxdf

    def chunk(tag, content):
        return struct.pack("<BIH", 4, 2 + len(content), tag) + content

    monkeypatch.setenv("LSLAPICFG", str(write("lsl.cfg", THIS_MACHINE_ONLY).resolve()))
    with serving(data, "--lsl"):
        header = example(write("client.py", LSL_HEADER).resolve()).encode()
    times_s = np.cumsum([1 / 30] * 300 + [1 / 2] * 20 + [1 / 15] * 300)
    samples = b"".join(struct.pack("<B10d", 8, time_s, *range(9)) for time_s in times_s)
    Path("run.xdf").write_bytes(
        b"XDF:"
        + chunk(1, b"<info><version>1.0</version></info>")
        + chunk(2, struct.pack("<I", 1) + header)
        + chunk(3, struct.pack("<IBI", 1, 4, len(times_s)) + samples)
    )
    (stream,), _ = pyxdf.load_xdf("run.xdf", synchronize_clocks=False)
    assert stream["time_stamps"] == pytest.approx(times_s)


def test_lsl_refuses_an_address_that_it_cannot_keep_to(gazeline, data):
    options = "--source", data / "videos/one-face.mp4", "--lsl", "--host", "127.0.0.2"
    gazeline("serve", *options, fails_with="cannot listen on 127.0.0.2 alone")


@pytest.mark.parametrize(
    ("in_profile", "chosen", "opened"),
    [
        (CameraId(1, "C920"), 2, CameraId(1, "C920")),
        (None, 2, CameraId(2)),
        (None, None, CameraId(0)),
    ],
)
def test_the_camera_is_the_profiles(gazeline, monkeypatch, in_profile, chosen, opened):
    made = Profile.load(EXAMPLES.parent / "tests/fixtures/version-1.profile")
    Keeper(home.profile_path(), in_profile)(made, is_new=True)
    Settings(camera=chosen).save()
    names = []
    monkeypatch.setattr(
        "gazeline.sources.live.open_live", lambda name, *_: names.append(name) or []
    )
    gazeline("serve", "--record", "gaze.csv")
    assert [name.is_same(opened) for name in names] == [True]
