"""Speed and memory of the whole process, as ratios measured in the same run. Linux only.

python benchmarks/speed.py [--peers PEER_PYTHON] [--release FOLDER]

FOLDER is a checkout of release 0.1.0 whose face networks are in place.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median

import av
import cv2
import numpy as np
from filming import film, film_as_webcam
from people import DATA, person

from gazeline import Tracker
from gazeline.core.arrays import Image
from gazeline.face.network import Network
from gazeline.model.runtime import Graph
from gazeline.recording.gaze_csv import GazeWriter
from gazeline.sources.open import open_source
from gazeline.tracking import whole_source

VIDEO = DATA / "videos/speed-720p.mp4"
FRAMES, STILLS = 1200, 600
GAZELINE = [sys.executable, "-m", "gazeline"]
PEERS = Path(__file__).with_name("peers.py")
RATIOS = [
    ("720p, eyetrax", "720p"),
    ("720p, gazefollower", "720p"),
    ("720p", "720p, two cores"),
    ("webcam, eyetrax", "webcam"),
    ("nobody", "a face"),
    ("overlay, release", "overlay"),
    ("stills, release", "stills"),
    ("stills", "stills, two cores"),
]


def run(command: list, cores: int = 1) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    with tempfile.NamedTemporaryFile("r") as peak:
        # GNU time forks afresh, so this process's own memory is not counted in.
        measured = ["time", "-f", "%M", "-o", peak.name, "taskset", "-c", allowed, *command]
        start_s = time.perf_counter()
        subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start_s, int(peak.read()) / 1024


def clip(change: Callable[[Image], Image], count: int = FRAMES) -> Iterator[Image]:
    with av.open(str(VIDEO)) as container:
        for frame in islice(container.decode(video=0), count):
            yield np.ascontiguousarray(change(frame.to_ndarray(format="bgr24")))


def without_the_person(image: Image) -> Image:
    """The room beside them, with its real noise, mirrored to fill the frame."""
    return cv2.copyMakeBorder(image[:, :200], 0, 0, 0, 1080, cv2.BORDER_REFLECT)


def jobs_in(work: Path, peers: str | None, release: Path | None) -> dict[str, tuple[list, int]]:
    """Each one's command and cores."""
    small = clip(
        lambda image: cv2.resize(image[:, 160:1120], (640, 480), None, 0, 0, cv2.INTER_AREA)
    )
    webcam, stills, who = film_as_webcam(work / "webcam.avi", small), work / "stills", person("p01")
    stills.mkdir()
    for number, name in enumerate(who.files[:STILLS]):
        (stills / f"{number}.jpg").symlink_to(who.folder / name)
    words = {
        "720p": [VIDEO],
        "webcam": [webcam],
        "a face": [film(work / "face.mp4", clip(lambda image: image))],
        "nobody": [film(work / "nobody.mp4", clip(without_the_person))],
        "overlay": [VIDEO, "--overlay", work / "overlay.mp4", "--force"],
        "stills": [stills],
    }
    jobs = {name: ([*GAZELINE, "track", *own], 1) for name, own in words.items()}
    for name in ("720p", "stills"):
        jobs[f"{name}, two cores"] = jobs[name][0], 2
    for name in ("overlay", "stills") if release else ():
        jobs[f"{name}, release"] = ["env", f"PYTHONPATH={release}/src", *jobs[name][0]], 1
    for name, peer in [("720p", "eyetrax"), ("720p", "gazefollower"), ("webcam", "eyetrax")]:
        if peers:
            jobs[f"{name}, {peer}"] = [peers, PEERS, "track", peer, *words[name]], 1
    return jobs


def stage_ms(video: Path) -> dict[str, float]:
    spent: Counter[str] = Counter()

    def timed(name: str, function: Callable) -> Callable:
        def call(*given: object) -> object:
            start_s = time.perf_counter()
            result = function(*given)
            spent[name] += time.perf_counter() - start_s
            return result

        return call

    tracker, source = Tracker(), open_source(video)
    frames = iter(source)
    source = replace(source, frames=iter(lambda: timed("decoding", next)(frames, None), None))
    originals = Network.run, Graph.__call__
    tracker.process(next(frames).picture, 0)
    Network.run = timed("face networks", Network.run)
    Graph.__call__ = timed("gaze network", Graph.__call__)
    with Path(os.devnull).open("w") as nowhere:
        writer, start_s = GazeWriter(nowhere), time.perf_counter()
        for _, (sample,) in whole_source.run(tracker, source, threads=1):
            writer.write(sample)
    spent["warps, geometry and output"] = time.perf_counter() - start_s - spent.total()
    Network.run, Graph.__call__ = originals
    return {name: round(1000 * total_s / sample.frame, 2) for name, total_s in spent.items()}


def print_stages(work: Path) -> None:
    for name, video in (("720p", VIDEO), ("webcam", work / "webcam.avi")):
        stages = stage_ms(video)
        whole_ms = sum(stages.values())
        shares = ", ".join(f"{stage} {ms / whole_ms:.0%}" for stage, ms in stages.items())
        print(f"{name}: {whole_ms:.2f} ms a frame: {shares}")
    beside_ms = []
    for size in ((1280, 720), (3840, 2160)):
        sized = film(
            work / "sized.mp4", clip(lambda image, size=size: cv2.resize(image, size), 216)
        )
        beside_ms.append(sum(ms for stage, ms in stage_ms(sized).items() if stage != "decoding"))
    print(f"beside decoding, 4K over 720p: {beside_ms[1] / beside_ms[0]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="The Python that has the peers installed.")
    parser.add_argument("--release", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        jobs = jobs_in(Path(scratch), options.peers, options.release)
        rounds = [{name: run(*job) for name, job in jobs.items()} for _ in range(options.rounds)]
        for name in jobs:
            seconds, megabytes = (median(one[name][n] for one in rounds) for n in range(2))
            print(f"{name:<22}{seconds:6.2f} s {megabytes:5.0f} MB")
        for first, second in RATIOS:
            if first in jobs:
                ratios = sorted(round(one[first][0] / one[second][0], 2) for one in rounds)
                print(f"{first} over {second}: {ratios}")
        print_stages(Path(scratch))


if __name__ == "__main__":
    main()
