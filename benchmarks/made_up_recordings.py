"""Made-up recordings and their tables, to time `analyse` and `replay` on."""

import shutil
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
