"""Accuracy and precision on fresh points."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from gazeline.core.files import data_folder
from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.targets import steady_look
from gazeline.interact.view import Miss, View, page
from gazeline.personal.correction import Correction
from gazeline.personal.looks import Look

CHECK_POINTS = [(0.5, 0.5), (0.25, 0.3), (0.75, 0.3), (0.75, 0.7), (0.25, 0.7)]


@dataclass(frozen=True, kw_only=True)
class Check:
    looks: dict[Point, Look]
    misses: tuple[Miss, ...]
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
        return page(title, text).plus(*self.misses)

    def log(self) -> Path:
        path = data_folder() / "validation.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            if file.tell() == 0:
                writer.writerow(["time", "points", "accuracy_deg", "accuracy_mm", "precision_deg"])
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            figures = self.accuracy_deg, self.accuracy_mm, self.precision_deg
            writer.writerow([now, len(self.looks), *(f"{value:.2f}" for value in figures)])
        return path


def measure(correction: Correction, screen: Screen, looks: Mapping[Point, Look]) -> Check:
    misses, errors_rad, scatter = [], [], []
    for point, look in looks.items():
        frames = [Look((seen,), look.target_mm) for seen in look.glimpses]
        each_rad = np.array([correction.miss_rad(frame) for frame in frames])
        errors_rad.append(np.linalg.norm(each_rad.mean(axis=0)))
        scatter.append(each_rad.var(axis=0, ddof=1).sum())
        far_off = (-screen.size_px[0], 0)
        misses.append(Miss(point, look.landing_px(each_rad.mean(axis=0), screen) or far_off))
    apart_mm = [np.subtract(miss.gaze, miss.target) / screen.px_per_mm for miss in misses]
    return Check(
        looks=dict(looks),
        misses=tuple(misses),
        accuracy_deg=float(np.degrees(np.mean(errors_rad))),
        accuracy_mm=float(np.linalg.norm(apart_mm, axis=1).mean()),
        precision_deg=float(np.degrees(np.sqrt(np.mean(scatter)))),
    )


def check(stage: Stage, correction: Correction) -> Flow[Check | None]:
    """None if the eyes were seen at fewer than three of the points."""
    looks = {}
    for point in map(stage.at, CHECK_POINTS):
        look = yield from steady_look(stage.tracker, point)
        if look:
            looks[point] = look
    return measure(correction, stage.screen, looks) if len(looks) >= 3 else None
