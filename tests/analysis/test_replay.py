from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import read_video, write, write_video

LOOKS = [(30, (300, 200)), (30, (1000, 600))]
STARTED = datetime.fromisoformat("2027-01-02T14:00:01.5+01:00")


def dot_of(image):
    """In the screen's pixels."""
    red = (image[..., 2] > 170) & (image[..., :2].max(axis=2) < 90)
    return tuple(np.argwhere(red).mean(axis=0)[::-1] * 1280 / image.shape[1])


def screen(name, size=(640, 400), **options):
    """Four seconds, each a lighter grey, with one frame for each as from a still screen."""
    images = [np.full((*size[::-1], 3), 40 * n, np.uint8) for n in range(5)]
    return write_video(name, images, times_ms=[0, 1000, 2000, 3000, 4000], **options)


@pytest.mark.parametrize("name", ["by offset.mp4", "2027-01-02 14-00-00.mkv", "by tag.mp4"])
def test_gaze_and_screen_are_aligned(gazeline, record, name):
    def tag(stream):
        stream.container.metadata["creation_time"] = "2027-01-02T13:00:00Z"

    video = screen(name, prepare=tag if "tag" in name else None)
    offset = ["--offset-s", 1.5] if "offset" in name else []
    recording = record("p", LOOKS, rate_hz=30, started=STARTED)
    gazeline("replay", recording, "--screen", video, *offset, "-o", "out.mp4")
    frames = read_video("out.mp4")
    assert len(frames) == 60
    assert [round(frames[n][-1, 0, 0] / 40) for n in (0, 14, 15, 44, 45)] == [1, 1, 2, 2, 3]
    assert dot_of(frames[29]) == pytest.approx((300, 200), abs=3)
    assert dot_of(frames[30]) == pytest.approx((1000, 600), abs=3)


def test_a_video_of_another_time_or_shape_is_refused(gazeline, record):
    words = ["replay", record("p", LOOKS), "-o", "out.mp4", "--screen"]
    gazeline(*words, screen("a.mp4"), "--offset-s", 60, fails_with="does not cover")
    gazeline(*words, screen("b.mp4", (400, 400)), fails_with="another shape")
    assert not Path("out.mp4").exists()
    assert "start together" in gazeline(*words, "a.mp4").err


def test_over_the_trials_stimuli(gazeline, record):
    cv2.imwrite("green.png", np.full((80, 128, 3), (0, 200, 0), np.uint8))
    table = "participant,trial,start_s,end_s,stimulus\np,1,0,0.5,green.png\np,2,1.5,2,gone.png\n"
    recording = record("p", LOOKS, rate_hz=30)
    said = gazeline("replay", recording, "--trials", write("t.csv", table), "-o", "out.mp4").err
    frames = read_video("out.mp4")
    assert len(frames) == 30 and "gone.png is missing" in said
    assert frames[14][-1, 0] == pytest.approx([0, 200, 0], abs=6)
    assert dot_of(frames[15]) == pytest.approx((1000, 600), abs=3)
