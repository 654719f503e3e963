"""Blinks, covered eyes and looks downward, in real pictures."""

import blinks
import cv2
import numpy as np
import pytest
from helpers import eye_places_px, read_video, rows, write_video
from people import TWIN

from gazeline import Tracker, track


@pytest.fixture(scope="module")
def clip(data):
    return read_video(data / "videos/one-face.mp4")


@pytest.mark.parametrize(("condition", "most"), [("as recorded", 1), ("all three", 3)])
def test_blinks_do_not_leak_into_the_gaze(data, condition, most):
    """Of 15. The spoiled clips are encoded afresh, and a blink or two come and go with that."""
    leaked, _, share_ok = blinks.measure_blinks(blinks.CONDITIONS[condition], None)
    assert leaked <= most
    assert share_ok > 0.75


@pytest.mark.parametrize("who", ["p00", "p01"])
@pytest.mark.parametrize(("hold", "least"), [(1, 0.9), (8, 0.95)])
def test_looking_down_is_not_a_blink(request, who, hold, least):
    """Of p00's 80 single frames, one is a real blink, which takes its neighbours with it."""
    assert blinks.downward_looks_kept(request.getfixturevalue(who), hold, TWIN, days=4) >= least


def test_live_no_frame_of_a_blink_can_be_acted_on(clip, data):
    """Frames 24 to 28 are the blink, model-labelled from a contact sheet."""
    tracker, usable = Tracker(), []
    for number, image in enumerate(clip):
        tick = tracker.observe(image, number / 30)
        sample = tick.sample
        usable.append(sample.status == "ok" and not sample.lids_moving)
        assert (tick.glimpse() is not None) == usable[-1]
    assert not any(usable[25:29])
    assert sum(usable) > 55
    in_file = [sample.status for sample in track(data / "videos/one-face.mp4")]
    assert set(in_file[25:29]) == {"eyes_closed"}


def test_closed_eyes_give_no_gaze(data):
    """The spans are model-labelled, from a contact sheet of the clip."""
    samples = list(track(data / "videos/closed-eyes.mp4"))
    assert {sample.status for sample in samples[24:136]} == {"eyes_closed"}
    assert all(s.gaze_rad is None and s.left.openness < 0.35 for s in samples[24:136])
    assert {sample.status for sample in samples[215:240] + samples[298:380]} == {"ok"}
    assert samples[288].status == samples[387].status == "eyes_closed"


@pytest.mark.parametrize("colour", [(15, 15, 15), (120, 140, 190), (235, 235, 235)])
def test_covered_eyes_are_hidden_and_no_blink(gazeline, clip, colour):
    images = [image.copy() for image in clip[35:65]]
    for x, y in eye_places_px(images[15]).tolist():
        for image in images[8:24]:
            cv2.ellipse(image, (x, y), (26, 17), 0, 0, 360, colour, -1)
    gazeline("track", write_video("covered.mp4", images), "-o", "gaze.csv")
    statuses = [row["status"] for row in rows("gaze.csv")]
    assert statuses[8:24] == ["eyes_hidden"] * 16
    assert "eyes_closed" not in statuses
    assert statuses[-1] == "ok"


def test_an_eye_outside_the_frame_has_no_gaze(clip):
    left_x = eye_places_px(clip[50])[0, 0]
    tracker = Tracker()
    for number, margin in enumerate(range(120, -11, -10)):  # the face slides out of the picture
        shift = np.float32([[1, 0, 640 - left_x - margin], [0, 1, 0]])
        sample = tracker.process(cv2.warpAffine(clip[50], shift, (640, 360)), number / 30)
    assert sample.left.gaze_rad is None
    assert sample.right.gaze_rad is not None
