import time
from itertools import islice

import numpy as np
import pytest
from helpers import hopper

from gazeline import GazelineError, Tracker, track
from gazeline.sources import camera, live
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

    def release(self):
        self.released = True


@pytest.fixture
def plug_in(monkeypatch):
    monkeypatch.setattr(camera, "SILENCE_S", 0.5)
    monkeypatch.setattr(live, "RETRY_S", 0)

    def plug(*devices):
        waiting = iter(devices)
        monkeypatch.setattr(camera, "open_device", lambda index, size: next(waiting))
        return devices[0]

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
    items = list(islice(live.ReconnectingCamera(0), 8))
    troubles = [item.reason for item in items if isinstance(item, live.Outage)]
    assert "unplugged" in troubles[0]
    assert "absent" in troubles[1]
    assert items[-1].picture


def test_with_nobody_there_most_frames_are_not_even_decoded(plug_in, monkeypatch):
    monkeypatch.setattr("gazeline.tracking.live.ABSENT_S", 0)
    monkeypatch.setattr(camera, "SILENCE_S", 5)
    device = plug_in(FakeDevice(image=np.zeros((48, 64, 3), np.uint8), frames=150))
    for tick in LiveTracking(Tracker(), live.ReconnectingCamera(0)):
        if isinstance(tick, live.Outage):
            break
    assert device.decoded < device.grabbed / 3
