"""What `gazeline point` costs on 720p MJPEG, beside another checkout's. Linux only.

xvfb-run -s "-screen 0 1280x800x24" python benchmarks/pointer_load.py [--release FOLDER]

FOLDER is a checkout of release 0.1.0 whose face networks are in place.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from filming import film_as_webcam, frames_of, swaying
from people import person

import gazeline

WARM_S, MEASURED_S = 7, 10


def load(source: Path, work: Path, words: list) -> tuple[float, float]:
    """The share of a core, and the megabytes of the process that tracks."""
    home = tempfile.mkdtemp(dir=work)
    environment = os.environ | {"PYTHONPATH": str(source), "GAZELINE_HOME": home}
    command = ["taskset", "-c", "0", sys.executable, "-m", "gazeline", "point", *words]
    with psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL) as supervisor:
        time.sleep(WARM_S)
        (child,) = supervisor.children()
        before_s = sum(child.cpu_times()[:2])
        time.sleep(MEASURED_S)
        used_s, megabytes = sum(child.cpu_times()[:2]) - before_s, child.memory_info().rss / 2**20
        supervisor.terminate()
    return used_s / MEASURED_S, megabytes


def calibrate(source: Path, work: Path) -> Path:
    who = person("p00")
    lines = [
        f"{who.folder / who.files[n]},{who.targets_px[n, 0]},{who.targets_px[n, 1]}\n"
        for n in who.on_grid(who.long_days()[0])
    ]
    (work / "looks.csv").write_text("file,x_px,y_px\n" + "".join(lines))
    who.setup.save(work / "setup.toml")
    words = ["calibrate", "--from", "looks.csv", "--setup", "setup.toml", "-o", "me.profile"]
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-m", "gazeline", *words]
    subprocess.run(command, cwd=work, env=environment, check=True, stdout=subprocess.DEVNULL)
    return work / "me.profile"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    sources = {"this": Path(gazeline.__file__).parents[1]}
    if options.release:
        sources["release"] = options.release.resolve() / "src"
    who = person("p00")
    day = who.long_days()[0]
    script = [(2.0 * n, who.nearest((640, 250 + 30 * n), day)) for n in range(10)]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        video = film_as_webcam(work / "face.avi", swaying(frames_of(who, script, 20)))
        profile = calibrate([*sources.values()][-1], work)
        words = ["--source", video, "--profile", profile, "--setup", work / "setup.toml"]
        rounds = [
            {name: load(source, work, words) for name, source in sources.items()}
            for _ in range(options.rounds)
        ]
    for name in sources:
        share, megabytes = (median(one[name][n] for one in rounds) for n in range(2))
        ratios = sorted(round(one["this"][0] / one[name][0], 2) for one in rounds)
        print(f"{name:<8}{share:.1%} of a core, {megabytes:.0f} MB; this one's over it: {ratios}")


if __name__ == "__main__":
    main()
