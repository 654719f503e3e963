"""Accuracy and precision on fresh points."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from gazeline.files import data_folder
from gazeline.movements.smoothing import Point
from gazeline.personal.looks import Look
from gazeline.pointer.flow import Flow, Stage
from gazeline.pointer.targets import steady_look
from gazeline.pointer.view import View

CHECK_POINTS = [(0.5, 0.5), (0.25, 0.3), (0.75, 0.3), (0.75, 0.7), (0.25, 0.7)]


@dataclass(frozen=True)
class Check:
    looks: list[Look]
    misses: tuple[tuple[Point, Point], ...]
    accuracy_deg: float
    accuracy_mm: float
    precision_deg: float
    """The RMS distance of single frames from their fixation's mean."""

    def summary(self) -> str:
        return (
            f"Accuracy {self.accuracy_mm / 10:.1f} cm ({self.accuracy_deg:.1f}°), "
            f"precision {self.precision_deg:.2f}°, on {len(self.looks)} points."
        )

    def view(self, text: str) -> View:
        title = f"Accurate to about {self.accuracy_mm / 10:.1f} cm"
        return View(backdrop=True, title=title, text=text, misses=self.misses)

    def log(self) -> Path:
        path = data_folder() / "validation.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            if file.tell() == 0:
                writer.writerow(["time", "points", "accuracy_deg", "accuracy_mm", "precision_deg"])
            figures = (
                f"{value:.2f}"
                for value in (self.accuracy_deg, self.accuracy_mm, self.precision_deg)
            )
            writer.writerow(
                [
                    datetime.now().astimezone().isoformat(timespec="seconds"),
                    len(self.looks),
                    *figures,
                ]
            )
        return path


def measure(stage: Stage, points: Sequence[Point], looks: Sequence[Look]) -> Check:
    correction, screen = stage.tracker.correction, stage.screen
    assert correction
    misses, errors_rad, scatter = [], [], []
    for point, look in zip(points, looks, strict=True):
        each = np.array(
            [correction.miss_rad(Look((seen,), look.target_mm)) for seen in look.glimpses]
        )
        errors_rad.append(np.linalg.norm(each.mean(axis=0)))
        scatter.append(each.var(axis=0, ddof=1).sum())
        view = look.pose.view
        fell = screen.intersect(view.centre_mm, view.direction(look.truth_rad - each.mean(axis=0)))
        x, y = (-screen.size_px[0], 0) if fell is None else fell.tolist()
        misses.append((point, (x, y)))
    apart_mm = np.linalg.norm(np.diff(misses, axis=1)[:, 0] / screen.px_per_mm, axis=1)
    accuracy_deg, precision_deg = np.degrees(
        [np.mean(errors_rad), np.sqrt(np.mean(scatter))]
    ).tolist()
    return Check(list(looks), tuple(misses), accuracy_deg, float(apart_mm.mean()), precision_deg)


def check(stage: Stage) -> Flow[Check | None]:
    """None if the eyes were seen at fewer than three of the points."""
    found = {}
    for point in map(stage.at, CHECK_POINTS):
        if look := (yield from steady_look(stage.tracker, point)):
            found[point] = look
    return measure(stage, list(found), list(found.values())) if len(found) >= 3 else None
