"""How far from the lens the gaze is read, for people who look straight into it, by group.

python benchmarks/lens_faces.py [--model free]
"""

import argparse
import csv
from collections import defaultdict

import cv2
import numpy as np
from people import DATA

from gazeline import Tracker
from gazeline.geometry.angles import angle_between

FOLDER = DATA / "lens-faces"


def groups_of(row: dict[str, str]) -> list[str]:
    groups = ["everyone", row["gender"], row["ethnicity"].replace("_", " ")]
    if row["age"].isdigit():
        groups.append("under 30" if int(row["age"]) < 30 else "30 and over")
    return groups


def angles_by_group_deg(model: str | None) -> dict[str, list[float]]:
    """NaN for a face without a gaze."""
    tracker, angles = Tracker(model=model), defaultdict(list)
    with (FOLDER / "people.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            sample, angle_rad = tracker.process(cv2.imread(str(FOLDER / row["file"]))), np.nan
            if sample.status == "ok":
                angle_rad = angle_between(np.array(sample.direction), -np.array(sample.origin_mm))
            for group in groups_of(row):
                angles[group].append(np.degrees(angle_rad))
    return angles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    for group, angles in angles_by_group_deg(parser.parse_args().model).items():
        answered = np.isfinite(angles).sum()
        print(f"{group:<22}{np.nanmean(angles):.1f}°  {answered} of {len(angles)} answered")


if __name__ == "__main__":
    main()
