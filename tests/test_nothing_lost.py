"""Outputs, interruptions and limits: no file is destroyed, and no failure is a traceback."""

import os
import resource
import signal
import socket
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, SETUP, hopper, read_video, rows, write, write_video
from PIL import Image

from gazeline import GazelineError
from gazeline.learn.datasets.reading import Options
from gazeline.learn.evaluation.experiment import load
from gazeline.recording.provenance import read_provenance
from gazeline.study.results import Results

RECORDING = Path(__file__).with_name("fixtures") / "release-0.1.0/gaze.csv"


@pytest.mark.parametrize(
    "command", [["report"], ["export", "--to", "events"], ["export", "--to", "openface"]]
)
def test_a_named_pipe_is_written_to_and_stays_one(gazeline, command):
    os.mkfifo("pipe")
    gazeline(*command, RECORDING, "-o", "file")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("pipe").read_bytes)
        gazeline(*command, RECORDING, "-o", "pipe")
    assert Path("pipe").is_fifo()
    assert piped.result() == Path("file").read_bytes()


def test_an_overlay_cannot_be_piped(gazeline, data):
    os.mkfifo("pipe.mp4")
    video = data / "videos/one-face.mp4"
    gazeline("track", video, "--overlay", "pipe.mp4", fails_with="needs a file")


def test_a_terminal_stays_a_device_and_a_socket_is_refused(gazeline):
    screen, terminal = os.openpty()
    gazeline("export", RECORDING, "--to", "events", "-o", os.ttyname(terminal))
    assert os.read(screen, 4) == b"kind"
    with socket.socket(socket.AF_UNIX) as own:
        own.bind("socket")
        gazeline("report", RECORDING, "-o", "socket", "--force", fails_with="no file")


def test_every_recording_has_a_file_of_its_own_beside_it(gazeline):
    names = ["s.day1", "s.day2", "s.csv", "s.tsv", "s", "s.day1.csv"]
    for number, name in enumerate(names):
        gazeline("track", write_video(f"{number}.mp4", [hopper()]), "-o", name)
    assert [read_provenance(Path(name)).source for name in names] == [f"{n}.mp4" for n in range(6)]


def test_long_names_stay_apart_in_training_data(data):
    arrays = {key: values[:4] for key, values in np.load(data / "mpiigaze-eyes/p00.npz").items()}
    Path("own").mkdir()
    names = ["participant_2026_01", "participant_2026_02"]
    for name in names:
        np.savez(f"own/{name}.npz", **arrays)
    assert load([Path("own")], Options(), "one_eye", None).people == names
    np.savez(f"own/{'x' * 70}.npz", **arrays)
    with pytest.raises(GazelineError, match="64 characters"):
        load([Path("own")], Options(), "one_eye", None)


def test_a_name_is_one_however_its_accent_is_encoded():
    write(
        "trials.csv", "participant,system,trial,block,time_s\nP1,caf\xe9,1,1,1\nP1,Cafe\u0301,2,1,1"
    )
    assert {trial.system for trial in Results(Path()).trials()} == {"caf\xe9"}


def limited(kind, most, *words):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (most, most))

    done = subprocess.run([*COMMAND, *words], capture_output=True, text=True, preexec_fn=limit)
    assert "Traceback" not in done.stderr
    return done


def test_a_huge_picture_or_model_is_one_line_when_memory_is_short():
    Image.new("RGB", (11_900, 10_000)).save("huge.png", compress_level=1)
    with zipfile.ZipFile("huge.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as model:
        model.writestr("encoder.onnx", bytes(601_000_000))
    done = limited(resource.RLIMIT_AS, 1_500_000_000, "track", "huge.png")
    assert "no_face" in done.stdout or "memory" in done.stderr.lower()
    done = limited(resource.RLIMIT_AS, 1_500_000_000, "track", "huge.png", "--model", "huge.zip")
    assert "limit of 600 MB" in done.stderr


@pytest.mark.parametrize("name", ["gaze.csv", "out.mp4", "report.html"])
def test_a_full_disk_names_the_file(data, name):
    words = {
        "gaze.csv": ["track", data / "videos/one-face.mp4", "-o"],
        "out.mp4": ["track", data / "videos/one-face.mp4", "--overlay"],
        "report.html": ["report", RECORDING, "-o"],
    }[name]
    assert f"{name}: File too large" in limited(resource.RLIMIT_FSIZE, 5000, *words, name).stderr


def wait_for_rows(path):
    while not (path.exists() and len(rows(path)) > 5):
        time.sleep(0.05)


def test_a_hang_up_leaves_an_overlay_that_plays(data):
    options = ["-o", "gaze.csv", "--overlay", "out.mp4", "--setup", write("s.toml", SETUP)]
    with subprocess.Popen(
        [*COMMAND, "track", data / "videos/speed-720p.mp4", *options],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        wait_for_rows(Path("gaze.csv"))
        process.send_signal(signal.SIGHUP)
    assert len(read_video("out.mp4")) >= 5
    assert read_provenance(Path("gaze.csv")).was_cut_short


def test_a_killed_batch_leaves_no_worker(data):
    command = [*COMMAND, "track", data / "videos/speed-720p.mp4", "-o", "out", "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        wait_for_rows(Path("out/speed-720p.csv"))
        process.kill()
        process.stderr.read()  # ends once no process holds it
    assert len(rows("out/speed-720p.csv")) < 1200
