"""From estimates to errors for each person, and the file of every sample's prediction."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import ttest_rel

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.files import replacing
from gazeline.core.tables import Table, as_text
from gazeline.geometry.angles import MIRROR, direction_from_angles, error_deg
from gazeline.learn.datasets.records import RIGHT
from gazeline.learn.evaluation.protocols import Estimates
from gazeline.learn.samples import Samples, relabel
from gazeline.model.manifest import Labels

PARTS = ["left", "right", "face"]
COLUMNS = ["person", "name", "part", "pitch_deg", "yaw_deg"]
Scores = dict[str, Any]


def screen_error_mm(samples: Samples, gaze_rad: Array) -> Array:
    """NaN where the dataset does not say where the screen was."""
    table, plane = samples.table, samples.table["screen_mm"]
    if samples.labels == "head" or np.isnan(plane).any():
        return np.full(len(table), np.nan)
    rays = direction_from_angles(
        np.array(
            [
                relabel(g, table["scale"], samples.labels, "2018")
                for g in (gaze_rad, table["gaze_rad"])
            ]
        )
    )
    hits = rays * (np.square(plane).sum(axis=1) / (rays * plane).sum(axis=2))[..., None]
    return np.linalg.norm(hits[0] - hits[1], axis=1)


def pitch_slope(gaze_rad: Array, truth_rad: Array) -> float:
    """How far the estimate rises for each degree that the gaze does; NaN if the gaze never does."""
    true_rise = truth_rad[:, 0] - truth_rad[:, 0].mean()
    return (
        float(gaze_rad[:, 0] @ true_rise / (true_rise @ true_rise)) if true_rise.any() else np.nan
    )


def score_person(estimates: Estimates, protocol: str, labels: Labels) -> Scores | None:
    scored = np.isfinite(estimates.gaze_rad[protocol][:, 0])
    if not scored.any():
        return None
    samples, raw = estimates.samples[scored], estimates.gaze_rad[protocol][scored]
    gaze, truth = (
        relabel(g, samples.table["scale"], samples.labels, labels)
        for g in (raw, samples.table["gaze_rad"])
    )
    pitch, yaw = np.degrees(np.abs(gaze - truth)).T
    errors = {
        "error_deg": error_deg(gaze, truth),
        "pitch_deg": pitch,
        "yaw_deg": yaw,
        "screen_mm": screen_error_mm(samples, raw),
    }
    weights = samples.table["listed"].astype(int)
    return {
        "count": int(weights.sum()),
        "pitch_slope": pitch_slope(gaze, truth),
        **{name: float(np.average(values, weights=weights)) for name, values in errors.items()},
    }


def score(people: Mapping[str, Estimates], labels: Labels) -> dict[str, Scores]:
    """For each protocol, each person's errors and their mean over people."""
    results = {}
    for protocol in dict.fromkeys(name for person in people.values() for name in person.gaze_rad):
        each = {
            who: found
            for who, estimates in people.items()
            if protocol in estimates.gaze_rad
            and (found := score_person(estimates, protocol, labels))
        }
        if each:
            means = {
                key: fmean(p[key] for p in each.values())
                for key in ("error_deg", "pitch_deg", "yaw_deg", "screen_mm", "pitch_slope")
            }
            spread = float(np.std([person["error_deg"] for person in each.values()]))
            results[protocol] = {**means, "spread_deg": spread, "people": each}
    return results


def paired_test(first: Scores, second: Scores) -> Scores:
    both = [who for who in first["people"] if who in second["people"]]
    a, b = (
        np.array([scores["people"][who]["error_deg"] for who in both]) for scores in (first, second)
    )
    result: Scores = {
        "people": len(both),
        "difference_deg": float((b - a).mean()),
        "t": None,
        "p": None,
        "cohens_d": None,
    }
    if len(both) > 1 and np.ptp(b - a) > 0:
        t, p = ttest_rel(b, a)
        result |= {
            "t": float(t),
            "p": float(p),
            "cohens_d": float((b - a).mean() / (b - a).std(ddof=1)),
        }
    return result


def unmirrored_deg(table: Array, gaze_rad: Array) -> Array:
    return np.degrees(np.where((table["part"] == RIGHT)[:, None], gaze_rad * MIRROR, gaze_rad))


def write_predictions(path: Path, people: Sequence[Estimates]) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*COLUMNS, "true_pitch_deg", "true_yaw_deg", "protocol"])
        for person in people:
            table = person.samples.table
            truth = unmirrored_deg(table, table["gaze_rad"])
            for protocol, gaze in person.gaze_rad.items():
                angles = np.c_[unmirrored_deg(table, gaze), truth].round(4).tolist()
                for (who, name, part), values in zip(
                    table[["person", "name", "part"]].tolist(), angles, strict=True
                ):
                    if values[0] == values[0]:
                        writer.writerow(
                            [as_text(who), as_text(name), PARTS[part], *values, protocol]
                        )


def parts_named(path: Path) -> set[str]:
    return {row.text("part").lower() for row in Table(path, COLUMNS)}


def read_predictions(path: Path, samples: Samples) -> dict[str, Estimates]:
    """Another program's predictions. Samples that it leaves out show in each person's count."""
    people: dict[str, Estimates] = {}
    places: dict[tuple[str, str, str], int] = {}
    for row in Table(path, COLUMNS):
        who = row.text("person").lower()
        name = row.text("name").replace("\\", "/")
        part = row.text("part").lower()
        if who not in people:
            people[who] = Estimates(own := samples[np.char.lower(samples.table["person"]) == who])
            places |= {
                (who, n, PARTS[p]): place
                for place, (n, p) in enumerate(own.table[["name", "part"]].tolist())
            }
        if (who, name, part) not in places:
            raise row.error(f"the dataset has no {part} of {who} {name}.")
        gaze = np.radians([row.number("pitch_deg"), row.number("yaw_deg")]) * (
            MIRROR if part == "right" else 1
        )
        people[who].put(row.text("protocol") or "given", np.array([places[who, name, part]]), gaze)
    if not people:
        raise GazelineError(f"{path} holds no predictions.")
    for person in people.values():
        for gaze in person.gaze_rad.values():
            gaze[person.samples.table["listed"] == 0] = np.nan
    return people
