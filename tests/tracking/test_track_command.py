import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import COMMAND, SETUP, hopper, read_video, rows, write, write_video
from people import TWIN

from gazeline import Tracker, track

DESIGNED = (
    "frame,time_s,file,status,gaze_pitch_deg,gaze_yaw_deg,direction_x,direction_y,direction_z,"
    "origin_x_mm,origin_y_mm,origin_z_mm,screen_x_px,screen_y_px,head_pitch_deg,head_yaw_deg,"
    "head_roll_deg,confidence,"
)


def test_a_video_gives_a_row_and_an_overlay_frame_for_each_frame(gazeline, data):
    video = data / "videos/one-face.mp4"
    gazeline(
        "track", video, "-o", "gaze.csv", "--overlay", "out.mp4", "--setup", write("s.toml", SETUP)
    )
    assert Path("gaze.csv").read_text().startswith(DESIGNED)
    found, drawn = rows("gaze.csv"), read_video("out.mp4")
    assert [int(row["frame"]) for row in found] == list(range(72))
    assert float(found[30]["time_s"]) == pytest.approx(1)
    assert float(found[0]["screen_x_px"]) == pytest.approx(
        next(track(video, setup="s.toml")).screen_px[0], abs=0.01
    )
    assert len(drawn) == 72
    assert np.abs(drawn[0].astype(int) - read_video(video, 1)[0])[100:].max() > 100


def test_one_core_and_two_give_the_same_rows(data):
    video = data / "videos/two-faces.gif"
    assert list(track(video, threads=1)) == list(track(video, threads=2))


@pytest.mark.parametrize(("who", "limit_deg"), [("p00", 3.6), ("p01", 4.6)])
def test_accuracy_on_people_that_the_twin_never_saw(request, who, limit_deg):
    person = request.getfixturevalue(who)
    tracker = Tracker(person.setup, model=TWIN)
    frames = range(0, len(person.files), 15)
    assert not {"p00", "p01"} & set(tracker.model.manifest.training_people)
    assert (
        np.mean([person.error_deg(n, tracker.process(person.image(n)).screen_px) for n in frames])
        < limit_deg
    )


def test_a_folder_with_a_broken_picture_a_blank_one_and_a_formula(gazeline):
    write("in/broken.jpg", "not a picture")
    cv2.imwrite("in/=1+1.png", hopper())
    cv2.imwrite("in/wall.png", np.full((1, 1), 99, np.uint8))
    found = rows(write("out.csv", gazeline("track", "in").out))
    assert [(row["file"], row["status"]) for row in found] == [
        ("'=1+1.png", "ok"),
        ("broken.jpg", "unreadable"),
        ("wall.png", "no_face"),
    ]
    assert found[0]["screen_x_px"] == found[0]["time_s"] == found[2]["gaze_yaw_deg"] == ""


def test_nothing_is_overwritten(gazeline):
    before = write_video("clip.mp4", [hopper()] * 2).read_bytes()
    Path("link.mp4").symlink_to("clip.mp4")
    gazeline("track", "clip.mp4", "-o", "clip.mp4", "--force", fails_with="is an input")
    gazeline("track", "clip.mp4", "--overlay", "link.mp4", "--force", fails_with="is an input")
    gazeline("track", "clip.mp4", "-o", write("old.csv", "kept"), fails_with="--force")
    gazeline("track", "clip.mp4", "-o", "a.mp4", "--overlay", "a.mp4", fails_with="different names")
    gazeline("track", "clip.mp4", "-o", "no/such.csv", fails_with="does not exist")
    assert (Path("clip.mp4").read_bytes(), Path("old.csv").read_text()) == (before, "kept")
    gazeline("track", "clip.mp4", "-o", "old.csv", "--force")
    assert len(rows("old.csv")) == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_whole_rows(data, stop):
    command = [*COMMAND, "track", data / "videos/speed-720p.mp4", "-o", "gaze.csv"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (
            Path("gaze.csv").exists() and len(rows("gaze.csv")) > 5
        ):
            time.sleep(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert 5 < len(rows("gaze.csv")) < 1200
    assert rows("gaze.csv")[-1]["person"] == "0"


def test_a_bad_model_is_named(gazeline):
    cv2.imwrite("a.png", hopper())
    gazeline("track", "a.png", "--model", "compcat", fails_with="compact")
    gazeline("track", "a.png", "--model", write("m.zip", "junk"), fails_with="damaged")
    gazeline("track", "a.png", "--model", "deanet-small", fails_with="needs a profile")


def test_the_demo_and_the_doctor_need_nothing(gazeline):
    assert "gazeline track 0" in gazeline("demo").out
    gazeline("demo")
    assert (
        cv2.imread("gazeline-demo.png").shape
        == cv2.imread("gazeline-demo-2.png").shape
        == hopper().shape
    )
    report = gazeline("doctor").out
    assert "compact, deanet-small, free, i2dnet-small" in report
    assert "frames a second" in report


def test_tracking_loads_neither_torch_nor_qt_and_opens_no_socket(data):
    script = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
import gazeline.cli.main
list(gazeline.track({str(data / "videos/one-face.mp4")!r}))
print(sorted({{"torch", "PySide6", "matplotlib", "scipy"}} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("[]\n", "")


@pytest.fixture
def recordings():
    for name, count in (("a/clip.mp4", 3), ("b/clip.mp4", 4)):
        Path(name).parent.mkdir()
        write_video(name, [hopper()] * count)
    return ["a/clip.mp4", write("bad.mp4", "junk"), "b/clip.mp4"]


def test_many_recordings(gazeline, recordings):
    gazeline("track", *recordings, "-o", "out", "--jobs", 2, fails_with="1 of 3")
    made = {path: path.stat().st_mtime_ns for path in Path("out").glob("*.csv")}
    assert sorted(len(rows(path)) for path in made) == [3, 4]
    assert (
        gazeline("track", "b/clip.mp4", "a/clip.mp4", "-o", "out").err.count("already finished")
        == 2
    )
    gazeline("track", "b/clip.mp4", "-o", "out", "--mirrored", fails_with="1 of 1")
    assert {path: path.stat().st_mtime_ns for path in Path("out").glob("*.csv")} == made


def test_a_dask_cluster_gives_the_same_rows(gazeline, data):
    from distributed import LocalCluster

    videos = [data / "videos/one-face.mp4", data / "videos/two-faces.gif"]
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        gazeline("track", *videos, "-o", "out", "--scheduler", cluster.scheduler_address)
    for video in videos:
        assert (
            Path("out", f"{video.stem}.csv").read_text()
            == gazeline("track", video, "--threads", 1).out
        )
