"""The time and memory of `analyse`: python benchmarks/analysing.py [RECORDINGS] [MINUTES]"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from experiment import AREAS
from people import DATA

import gazeline
from gazeline.geometry.setup import ScreenSetup
from gazeline.recording.provenance import Provenance, recording_to, sidecar_of

TRIAL_S, STIMULI = 5, 40
SETUP = gazeline.Setup(ScreenSetup((1920, 1080), (344, 194)))


def make_recording(path: Path, minutes: float) -> None:
    """Real rows, whose gaze jumps two or three times a second."""
    real = list(gazeline.track(DATA / "videos/one-face.mp4", setup=SETUP))
    rng, screen = np.random.default_rng(0), SETUP.known_screen()
    with recording_to(path, Provenance(setup=SETUP)) as writer:
        for frame in range(round(minutes * 1800)):
            if frame % 12 == 0:
                place = rng.random(2) * screen.size_px
            sample = replace(real[frame % len(real)], frame=frame, time_s=frame / 30)
            if sample.direction:
                point = place + rng.normal(0, 15, 2)
                ray = screen.in_camera(point) - sample.origin_mm
                sample = replace(sample, screen_px=point, direction=ray / np.linalg.norm(ray))
            writer.write(sample)


def make_experiment(folder: Path, count: int, minutes: float) -> list[str | Path]:
    """Returns the command's words."""
    make_recording(first := folder / "p0.csv", minutes)
    lines = ["participant,trial,start_s,end_s,stimulus,load"]
    for number in range(count):
        if number:
            (folder / f"p{number}.csv").hardlink_to(first)
            shutil.copy(sidecar_of(first), sidecar_of(folder / f"p{number}.csv"))
        for n in range(int(minutes * 60 / TRIAL_S)):
            lines.append(f"p{number},{n},{n * TRIAL_S},{(n + 1) * TRIAL_S},s{n % STIMULI},{n % 2}")
    (folder / "trials.csv").write_text("\n".join(lines))
    (folder / "areas.csv").write_text(AREAS)
    tables = ["--trials", folder / "trials.csv", "--areas", folder / "areas.csv"]
    return ["analyse", folder, *tables, "-o", folder / "results"]


def main(count: int = 100, minutes: int = 20) -> None:
    with tempfile.TemporaryDirectory() as folder:
        words = make_experiment(Path(folder), count, minutes)
        start_s = time.perf_counter()
        subprocess.run([sys.executable, "-m", "gazeline", *words], check=True)
        took_s, used = time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{count} recordings of {minutes} minutes: {took_s:.1f} s "
        f"({used.ru_utime + used.ru_stime:.1f} s of a core), {used.ru_maxrss / 1000:.0f} MB"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
