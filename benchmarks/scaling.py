"""Each interface at its usual size and at ten times that, on one core. Linux only.

python benchmarks/scaling.py [NAME...]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from made_up_recordings import make_experiment, make_recording
from people import DATA, person
from speed import GAZELINE, VIDEO, run

PROCESS = """
import sys, cv2, gazeline
video, tracker = cv2.VideoCapture(sys.argv[1]), gazeline.Tracker()
images = [video.read()[1] for _ in range(24)]
for n in range(int(sys.argv[2])):
    tracker.process(images[abs(n % 46 - 23)], n / 30)
"""
SESSION = """
import sys, time, gazeline
with gazeline.Session(sys.argv[1], record=sys.argv[2]) as session:
    while session.time_s < float(sys.argv[3]):
        session.mark(session.latest.status)
        time.sleep(1 / 60)
"""
TALK = """
import sys
sys.path.insert(0, sys.argv[1])
import rig, suggesting
with rig.scratch_home():
    suggesting.measure(open(sys.argv[2]).read().splitlines(), int(sys.argv[3]))
"""


def repeated(video: Path, path: Path, times: int) -> Path:
    with av.open(str(video)) as source, av.open(str(path), "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        length = source.streams.video[0].duration
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.dts is not None:
                    packet.pts = packet.pts + turn * length
                    packet.dts = packet.dts + turn * length
                    packet.stream = stream
                    container.mux(packet)
    return path


def calibrating(work: Path, count: int) -> list:
    who = person("p00")
    lines = [
        f"{who.folder / who.files[n]},{who.targets_px[n, 0]},{who.targets_px[n, 1]}\n"
        for n in np.arange(count)
    ]
    (work / "looks.csv").write_text("file,x_px,y_px\n" + "".join(lines))
    who.setup.save(work / "setup.toml")
    words = ["--from", work / "looks.csv", "--setup", work / "setup.toml", "-o", work / "me"]
    return [*GAZELINE, "calibrate", *words]


def replaying(work: Path, seconds: int) -> list:
    make_recording(work / "gaze.csv", seconds / 60)
    screen = repeated(VIDEO, work / "screen.mp4", 1 + seconds // 40)
    return [*GAZELINE, "replay", work / "gaze.csv", "--screen", screen, "-o", work / "out.mp4"]


def python(script: str, *words: object) -> list:
    return [sys.executable, "-c", script, *map(str, words)]


JOBS: dict[str, tuple[str, int, Callable[[Path, int], list]]] = {
    "track": (
        "clips of 40 s",
        1,
        lambda work, n: [*GAZELINE, "track", repeated(VIDEO, work / "v.mp4", n)],
    ),
    "Tracker.process": ("frames", 600, lambda work, n: python(PROCESS, VIDEO, n)),
    "Session": ("seconds", 3, lambda work, n: python(SESSION, VIDEO, work / "gaze.csv", n)),
    "calibrate": ("looks", 12, calibrating),
    "people": (
        "clips of a group",
        1,
        lambda work, n: [
            *GAZELINE,
            "track",
            "--people",
            "all",
            repeated(DATA / "videos/group-720p.mp4", work / "v.mp4", n),
        ],
    ),
    "talk": (
        "sentences of history",
        500,
        lambda work, n: python(TALK, Path(__file__).parent, DATA / "aac-messages/dev.txt", n),
    ),
    "analyse": (
        "recordings of 20 minutes",
        10,
        lambda work, n: [*GAZELINE, *make_experiment(work, n, 20)],
    ),
    "replay": ("seconds", 12, replaying),
    "render": (
        "people",
        10,
        lambda work, n: [
            *GAZELINE,
            "render",
            DATA / "eye-model",
            "--people",
            str(n),
            "--threads",
            "1",
            "-o",
            work / "eyes",
        ],
    ),
    "train": (
        "frames in each of 20 steps",
        128,
        lambda work, n: [
            *GAZELINE,
            "train",
            "deanet-small",
            DATA / "mpiigaze-eyes",
            "--steps",
            "20",
            "--batch",
            str(n),
            "--threads",
            "1",
            "-o",
            work / "run",
        ],
    ),
}


def main(names: list[str]) -> None:
    for name in names or JOBS:
        unit, usual, command_for = JOBS[name]
        found = []
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as work:
                found.append(run(command_for(Path(work), size)))
        (small_s, small_mb), (large_s, large_mb) = found
        print(
            f"{name}, {usual} {unit}: {small_s:.1f} s, {small_mb:.0f} MB; ten times: "
            f"{large_s:.1f} s ({large_s / small_s:.1f} times), {large_mb:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
