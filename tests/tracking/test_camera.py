import re
import sys
import time
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import hopper, write

from gazeline import GazelineError, Tracker, track
from gazeline.core.camera_id import CameraId
from gazeline.interact.settings import Settings
from gazeline.sources import camera, devices, live
from gazeline.sources.open import camera_named
from gazeline.tracking.live import LiveTracking


class FakeDevice:
    def __init__(
        self,
        present=True,
        frames=10**6,
        frozen_after=10**6,
        hangs=False,
        interval_s=0.01,
        image=None,
    ):
        self.present = present
        self.frames = frames
        self.frozen_after = frozen_after
        self.hangs = hangs
        self.interval_s = interval_s
        self.image = hopper() if image is None else image
        self.grabbed = self.decoded = 0
        self.released = False

    def isOpened(self):
        return self.present

    def grab(self):
        self.grabbed += 1
        time.sleep(1.5 if self.hangs and self.grabbed > self.frames else self.interval_s)
        return self.grabbed <= self.frames

    def retrieve(self):
        self.decoded += 1
        image = self.image.copy()
        image[0, 0] = min(self.grabbed, self.frozen_after) % 256
        return True, image

    def get(self, setting):
        stated = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"), cv2.CAP_PROP_FPS: 30}
        return stated.get(setting, 512)

    def release(self):
        self.released = True


@pytest.fixture
def plug_in(monkeypatch):
    monkeypatch.setattr(camera, "SILENCE_S", 0.5)
    monkeypatch.setattr(live, "RETRY_S", 0)

    def plug(*fakes):
        waiting = iter(fakes)
        monkeypatch.setattr(devices, "open_device", lambda index, size: next(waiting))
        return fakes[0]

    return plug


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"present": False}, "absent"),
        ({"frames": 0}, "another program"),
        ({"frames": 5}, "unplugged"),
        ({"frozen_after": 5}, "frozen"),
        ({"frames": 5, "hangs": True}, "frozen"),
    ],
)
def test_a_failing_camera_says_why(plug_in, state, message):
    plug_in(FakeDevice(**state))
    with pytest.raises(GazelineError, match=message):
        list(track(0))


def test_a_slow_reader_gets_the_newest_frame_and_the_device_is_released(plug_in):
    device = plug_in(FakeDevice())
    frames = iter(camera.LiveCamera(0))
    next(frames)
    while device.grabbed < 20:
        time.sleep(0.01)
    assert next(frames).picture.planes[0][0, 0, 0] >= 18
    frames.close()
    assert device.released


def test_a_slow_camera_gets_true_times_and_a_warning(plug_in, gazeline):
    plug_in(FakeDevice(frames=33, interval_s=0.06))
    captured = gazeline("track", 0, fails_with="unplugged")
    times = [float(line.split(",")[1]) for line in captured.out.splitlines()[1:]]
    assert times[0] == 0
    assert np.diff(times).min() >= 0.06
    assert "frames a second" in captured.err


def test_a_lost_camera_comes_back(plug_in):
    plug_in(FakeDevice(frames=3), FakeDevice(present=False), FakeDevice())
    items = list(islice(live.ReconnectingCamera(CameraId(0)), 8))
    troubles = [item.reason for item in items if isinstance(item, live.Outage)]
    assert "unplugged" in troubles[0]
    assert "absent" in troubles[1]
    assert items[-1].picture


def test_with_nobody_there_most_frames_are_not_even_decoded(plug_in, monkeypatch):
    monkeypatch.setattr("gazeline.tracking.live.ABSENT_S", 0)
    monkeypatch.setattr(camera, "SILENCE_S", 5)
    device = plug_in(FakeDevice(image=np.zeros((48, 64, 3), np.uint8), frames=150))
    for tick in LiveTracking(Tracker(), live.ReconnectingCamera(CameraId(0))):
        if isinstance(tick, live.Outage):
            break
    assert device.decoded < device.grabbed / 3


class DirectShowDevice(FakeDevice):
    """Its grab returns at once, and its retrieve waits for the frame."""

    def grab(self):
        self.grabbed += 1
        return True

    def retrieve(self):
        time.sleep(self.interval_s)
        self.given_s = time.perf_counter()
        image = super().retrieve()[1]
        self.times_s[image[0, 0, 0]] = self.given_s
        return True, image


def test_on_windows_a_frame_is_stamped_once_it_has_come_and_a_rest_sleeps(plug_in, monkeypatch):
    device = plug_in(DirectShowDevice(interval_s=0.03))
    device.times_s = {}
    monkeypatch.setattr(sys, "platform", "win32")
    source = camera.LiveCamera(0)
    source.rest_s = 0.2
    for frame in islice(source, 3):
        assert frame.time_s >= device.times_s[frame.picture.planes[0][0, 0, 0]]
    assert device.grabbed < 40


class DirectShowCapture:
    """A change of size or rate opens the camera again, in its first format."""

    def __init__(self, index, api):
        self.api, self.stated = api, {}

    def set(self, setting, value):
        self.stated |= {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUY2"), setting: value}

    def get(self, setting):
        return self.stated[setting]


def test_on_windows_the_compression_survives(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", DirectShowCapture)
    monkeypatch.setattr(sys, "platform", "win32")
    device = devices.open_device(0, (1280, 720))
    assert devices.format_of(device) == "MJPG, 1280x720, 30 frames a second"
    assert device.api == cv2.CAP_DSHOW


def test_on_macos_the_permission_and_a_late_frame_are_awaited(plug_in, monkeypatch):
    late = FakeDevice()
    answers = iter([False, False, True, False])
    late.grab = lambda: next(answers, True) and FakeDevice.grab(late)
    plug_in(FakeDevice(present=False), FakeDevice(present=False), late)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert len(list(islice(camera.LiveCamera(0, may_wait=True), 3))) == 3


@pytest.fixture
def connect(monkeypatch):
    def list_as(names):
        listed = [SimpleNamespace(cam_idx=n, cam_name=name) for n, name in names.items()]
        monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", lambda api: listed, False)

    monkeypatch.setattr(devices, "V4L2_NODES", Path("nodes"))
    return list_as


def test_cameras_are_listed_by_name_without_their_metadata_nodes(connect):
    connect({0: "Inside", 1: "Inside", 4: "C920", 5: "C920"})
    for number in (0, 1, 4, 5):
        write(f"nodes/video{number}/index", f"{number % 2}\n")
    assert devices.find_cameras() == [CameraId(0, "Inside"), CameraId(4, "C920")]
    assert camera_named("c920") == camera_named("4") == CameraId(4, "C920")
    write("C920", "a file")
    assert camera_named("C920") is None


def test_a_remembered_camera_is_found_by_name_and_no_other_takes_its_place(connect):
    Settings().with_camera(CameraId(1, "C920")).save()
    remembered = Settings.load().chosen_camera
    connect({0: "Inside", 1: "A phone", 2: "C920"})
    assert devices.number_now(remembered) == 2
    connect({0: "C920", 1: "C920"})
    assert devices.number_now(remembered) == 1
    connect({0: "Inside", 1: "A phone"})
    assert "“C920” is not connected" in next(iter(live.ReconnectingCamera(remembered))).reason


def test_without_names_the_cameras_are_tried_in_turn(monkeypatch):
    monkeypatch.delattr(cv2.videoio_registry, "enumerateDevices", raising=False)
    monkeypatch.setattr(devices, "open_device", lambda n, size: FakeDevice(present=n in (0, 6)))
    assert devices.find_cameras() == [CameraId(0), CameraId(6)]


def test_the_bug_report_has_the_cameras_true_rate(plug_in, connect, gazeline):
    connect({0: "Inside"})
    plug_in(FakeDevice(interval_s=0.05))
    gazeline("doctor", "--report")
    text = Path("gazeline-report.txt").read_text()
    assert "“Inside” says MJPG, 512x512, 30 frames a second" in text
    assert float(re.search(r"It gave ([\d.]+) a second", text)[1]) <= 20
    assert "10 ok" in text
    assert "no desktop to reach" in text
    assert str(Path.cwd()) not in text
    gazeline("doctor", "--report", fails_with="already exists")
