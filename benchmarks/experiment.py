"""Twelve trials of four pictures, through Session and analyse, against what the stills show.

python benchmarks/experiment.py [FOLDER]
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from filming import RATE_HZ, film, frames_of
from people import TWIN, UNSEEN, Person, person

import gazeline
from gazeline.personal.accuracy import CHECK_POINTS

TRIALS, LOOKS_A_TRIAL, EACH_S, PAUSE_S = 12, 4, 1.0, 1.0
CORNERS = {"top left": (0, 0), "top right": (0.5, 0), "low left": (0, 0.5), "low right": (0.5, 0.5)}
AREAS = "name,x,y,width,height\n" + "".join(
    f"{n},{x},{y},0.5,0.5\n" for n, (x, y) in CORNERS.items()
)


def corner_of(fraction: np.ndarray) -> str:
    own = tuple(0.5 * (fraction >= 0.5))
    return next(name for name, corner in CORNERS.items() if corner == own)


class Sitting:
    """What one person does, on their longest day. No still is shown twice."""

    def __init__(self, who: Person, trials: int = TRIALS) -> None:
        self.who, rng, size = who, np.random.default_rng(1), np.array(who.screen.size_px)
        day = max(who.long_days(), key=len)
        self.grid, self.fresh = who.on_grid(day), []
        for point in CHECK_POINTS:
            self.fresh.append(who.nearest(point * size, np.setdiff1d(day, self.grid + self.fresh)))
        rest = np.setdiff1d(day, self.grid + self.fresh)
        self.script = [(PAUSE_S + n * EACH_S, still) for n, still in enumerate(self.grid)]
        self.check_s = 2 * PAUSE_S + len(self.grid) * EACH_S
        self.script += [(self.check_s + n * EACH_S, still) for n, still in enumerate(self.fresh)]
        self.trials_s, self.dwells_s, self.firsts_s = [], {}, {}
        time_s, last = self.check_s + len(self.fresh) * EACH_S + PAUSE_S, None
        for trial in map(str, range(1, trials + 1)):
            start_s = time_s
            self.dwells_s |= {(trial, name): 0.0 for name in CORNERS}
            for _ in range(LOOKS_A_TRIAL):
                wanted = rng.choice([name for name in CORNERS if name != last])
                still = who.nearest(np.add(CORNERS[wanted], 0.25) * size, rest)
                rest, last = rest[rest != still], corner_of(who.targets_px[still] / size)
                self.script.append((time_s, still))
                self.firsts_s.setdefault((trial, last), time_s - start_s)
                stay_s = rng.integers(9, 30) / RATE_HZ
                self.dwells_s[trial, last] += stay_s
                time_s += stay_s
            self.trials_s.append((start_s, time_s))

    def run(self, folder: Path, shrink: int = 1) -> gazeline.Session:
        who, length_s = self.who, self.trials_s[-1][1] + PAUSE_S
        video = film(folder / f"{who.name}.mp4", frames_of(who, self.script, length_s, shrink))
        record = folder / f"{who.name}.csv"
        with gazeline.Session(video, record=record, setup=who.setup, model=TWIN) as session:

            def wait_until(time_s: float) -> None:
                time.sleep(max(0, time_s - session.time_s))

            wait_until(PAUSE_S)
            session.calibrate(lambda x, y: None, who.targets_px[self.grid], EACH_S)
            wait_until(self.check_s)
            self.check = session.validate(lambda x, y: None, who.targets_px[self.fresh], EACH_S)
            for number, (start_s, end_s) in enumerate(self.trials_s, 1):
                wait_until(start_s)
                session.mark(f"trial {number} start half={1 + (number > 6)}")
                wait_until(end_s)
                session.mark(f"trial {number} end")
            wait_until(end_s + 0.3)
        return session

    def score(self, table: Path) -> dict[str, float]:
        with table.open(encoding="utf-8") as file:
            own = [row for row in csv.DictReader(file) if row["participant"] == self.who.name]
        found = {(row["trial"], row["area"]): row for row in own}
        dwells_s = [float(found[key]["dwell_s"]) for key in self.dwells_s]
        firsts_s = {key: float(row["first_fixation_s"] or "inf") for key, row in found.items()}
        late = np.array([RATE_HZ * abs(firsts_s[key] - s) for key, s in self.firsts_s.items()])
        unlooked = [firsts_s[key] for key in found if key not in self.firsts_s]
        return {
            "dwell correlation": np.corrcoef(dwells_s, list(self.dwells_s.values()))[0, 1],
            "first fixations": len(late),
            "within two frames": (late <= 2.05).sum(),
            "median frames off": np.median(late),
            "false first fixations": np.isfinite(unlooked).sum(),
        }


def main(folder: Path) -> None:
    sittings = [Sitting(person(name)) for name in UNSEEN]
    for sitting in sittings:
        sitting.run(folder)
    (folder / "areas.csv").write_text(AREAS)
    words = ["analyse", folder, "--areas", folder / "areas.csv", "-o", folder / "results"]
    subprocess.run([sys.executable, "-m", "gazeline", *words], check=True)
    for sitting in sittings:
        scores = sitting.score(folder / "results/trial_areas.csv")
        print(sitting.who.name, sitting.check.summary())
        print("   ", ", ".join(f"{name} {value:.3g}" for name, value in scores.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
