"""A check of the calibration, on fresh points."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gazeline.core.files import data_folder
from gazeline.core.points import Point
from gazeline.geometry.screen import Screen
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.targets import steady_look
from gazeline.interact.view import Miss, View, page
from gazeline.personal.accuracy import CHECK_POINTS, Accuracy, accuracy_of
from gazeline.personal.correction import Correction
from gazeline.personal.looks import Look

WEAK_DEG = 5.5


@dataclass(frozen=True)
class Check:
    looks: dict[Point, Look]
    accuracy: Accuracy
    screen: Screen

    @property
    def accuracy_deg(self) -> float:
        return self.accuracy.accuracy_deg

    @property
    def weak_mm(self) -> dict[Point, float]:
        """How far off it was, at each point where that is too far to reach a button."""
        each = zip(self.looks, self.accuracy.points, strict=True)
        return {point: found.error_mm for point, found in each if found.error_deg > WEAK_DEG}

    def summary(self) -> str:
        return self.accuracy.summary(self._but())

    def view(self, text: str) -> View:
        title = f"Accurate to about {self.accuracy.accuracy_mm / 10:.1f} cm{self._but()}"
        far_off, each = (-self.screen.size_px[0], 0), self.accuracy.points
        misses = (
            Miss(at, one.gaze_px or far_off) for at, one in zip(self.looks, each, strict=True)
        )
        return page(title, text).plus(*misses)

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
            figures = self.accuracy_deg, self.accuracy.accuracy_mm, self.accuracy.precision_deg
            writer.writerow([now, len(self.looks), *(f"{value:.2f}" for value in figures)])
        return path


def measure(correction: Correction, screen: Screen, looks: Mapping[Point, Look]) -> Check:
    return Check(dict(looks), accuracy_of(correction, screen, list(looks.values())), screen)


def check(stage: Stage, correction: Correction) -> Flow[Check | None]:
    """None if the eyes were seen at fewer than three of the points."""
    looks = {}
    for point in map(stage.at, CHECK_POINTS):
        look = yield from steady_look(stage, point)
        if look:
            looks[point] = look
    return measure(correction, stage.screen, looks) if len(looks) >= 3 else None
