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
WEAK_DEG = 5.5


@dataclass(frozen=True, kw_only=True)
class Check:
    looks: dict[Point, Look]
    misses: tuple[Miss, ...]
    accuracy_deg: float
    accuracy_mm: float
    precision_deg: float
    """The RMS distance of single frames from their fixation's mean."""
    weak_mm: dict[Point, float]
    """How far off it was, at each point where that is too far to reach a button."""

    def summary(self) -> str:
        return (
            f"Accuracy {self.accuracy_mm / 10:.1f} cm ({self.accuracy_deg:.1f}°){self._but()}, "
            f"precision {self.precision_deg:.2f}°, on {len(self.looks)} points."
        )

    def view(self, text: str) -> View:
        title = f"Accurate to about {self.accuracy_mm / 10:.1f} cm{self._but()}"
        return page(title, text).plus(*self.misses)

    def _but(self) -> str:
        if not self.weak_mm:
            return ""
        return f", but up to {max(self.weak_mm.values()) / 10:.0f} cm off"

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
    apart_px = [np.subtract(miss.gaze, miss.target) for miss in misses]
    apart_mm = np.linalg.norm(apart_px / screen.px_per_mm, axis=1)
    is_weak = np.degrees(errors_rad) > WEAK_DEG
    return Check(
        looks=dict(looks),
        misses=tuple(misses),
        accuracy_deg=float(np.degrees(np.mean(errors_rad))),
        accuracy_mm=float(apart_mm.mean()),
        weak_mm={point: float(apart_mm[n]) for n, point in enumerate(looks) if is_weak[n]},
        precision_deg=float(np.degrees(np.sqrt(np.mean(scatter)))),
    )


def check(stage: Stage, correction: Correction) -> Flow[Check | None]:
    """None if the eyes were seen at fewer than three of the points."""
    looks = {}
    for point in map(stage.at, CHECK_POINTS):
        look = yield from steady_look(stage, point)
        if look:
            looks[point] = look
    return measure(correction, stage.screen, looks) if len(looks) >= 3 else None
