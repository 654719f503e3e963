"""An evaluation's HTML page, with the figures that the two papers draw."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gazeline.core import charts, pages
from gazeline.learn.evaluation.protocols import DISTANCE_BINS_DEG, Estimates
from gazeline.model.references import nearest_to_grid

MEANINGS = {
    "none": "no calibration",
    "grid": "the 12 references nearest to a 3x4 grid, from all days",
    "grid, one day": "references from the person's longest day, if it has twelve",
    "random": "one random reference",
}
PUBLISHED = [
    ("DEANet, reference grid", "MPIIGaze", 4.38),
    ("DEANet, one random reference", "MPIIGaze", 5.09),
    ("DEANet, no head pose", "MPIIGaze", 4.46),
    ("DEANet, reference grid", "UT-Multiview", 3.56),
    ("DEANet, reference grid", "UT-Multiview to MPIIGaze", 7.77),
    ("GazeNet (as the DEANet paper gives it)", "MPIIGaze", 5.5),
    ("I2DNet", "MPIIFaceGaze", 4.3),
    ("I2DNet, concatenating", "MPIIFaceGaze", 4.54),
    ("I2DNet", "RT-GENE", 8.44),
]


def bars(series: Mapping[str, Mapping[str, float]]) -> Figure:
    drawing, width = charts.figure(), 0.8 / len(series)
    axes = drawing.add_subplot(ylabel="Mean error (°)")
    groups = list(dict.fromkeys(group for values in series.values() for group in values))
    for place, (label, values) in enumerate(series.items()):
        heights = [values.get(group, np.nan) for group in groups]
        axes.bar(
            np.arange(len(groups)) + (place + 0.5) * width - 0.4,
            heights,
            width,
            label=charts.literal(label),
            color=pages.COLOURS[place],
        )
    axes.set_xticks(
        range(len(groups)), map(charts.literal, groups), rotation=90 * (len(groups) > 16)
    )
    drawing.legend(loc="outside upper center", ncols=len(series), frameon=False)
    return drawing


def error_by_distance(people: Mapping[str, Estimates]) -> Figure:
    drawing = charts.figure()
    axes = drawing.add_subplot(
        xlabel="True angle between the sample and its reference (°)", ylabel="Mean error (°)"
    )
    each = [person.by_distance for person in people.values()]
    for sums, counts in each:
        axes.plot(
            DISTANCE_BINS_DEG + 1,
            sums / np.where(counts >= 30, counts, np.nan),
            color="#bbbbbb",
            linewidth=1,
        )
    sums, counts = np.sum(each, axis=0)
    axes.plot(
        DISTANCE_BINS_DEG + 1,
        sums / np.where(counts >= 30, counts, np.nan),
        color=pages.COLOURS[0],
        linewidth=3,
    )
    axes.set_ylim(0)
    return drawing


def reference_map(people: Mapping[str, Estimates]) -> Figure:
    shown = {who: person for who, person in people.items() if person.references}
    shown = dict(list(shown.items())[:: max(1, len(shown) // 3)][:3])
    drawing = charts.figure(9, 3.2)
    for place, (who, person) in enumerate(shown.items(), 1):
        axes = drawing.add_subplot(
            1, len(shown), place, title=charts.literal(who), xlabel="Yaw (°)", ylabel="Pitch (°)"
        )
        pitch, yaw, error = np.transpose(person.references)
        axes.scatter(
            yaw, pitch, 6, np.where(error < error.mean(), pages.COLOURS[0], pages.COLOURS[1])
        )
        truth = person.samples.table["gaze_rad"]
        axes.plot(*np.degrees(truth[nearest_to_grid(truth)]).T[::-1], "k+", markersize=10)
    return drawing


def write_report(path: Path, results: dict[str, Any], people: Mapping[str, Estimates]) -> None:
    protocols = results["protocols"]
    main = next(iter(protocols))

    def each(scores: dict[str, Any], key: str = "error_deg") -> dict[str, float]:
        return {who: person[key] for who, person in scores["people"].items()}

    parts = {"angle": "error_deg", "pitch": "pitch_deg", "yaw": "yaw_deg"}
    figures = [
        (
            f"Each person's error ({MEANINGS.get(main, main)})",
            bars({name: each(protocols[main], key) for name, key in parts.items()}),
            "",
        )
    ]
    if (
        len(
            others := {name: each(scores) for name, scores in protocols.items() if name in MEANINGS}
        )
        > 1
    ):
        figures.append(("The choice of references", bars(others), ""))
    if any(person.references for person in people.values()):
        figures += [
            (
                "Error against the distance to the reference",
                error_by_distance(people),
                "Grey: each person. Blue: all.",
            ),
            (
                "Where good and bad references lie",
                reference_map(people),
                "Blue: better than the mean. Orange: worse. Crosses: the grid.",
            ),
        ]
    if low := {
        name.split()[-1]: scores["error_deg"]
        for name, scores in protocols.items()
        if name.startswith(f"{main} at ")
    }:
        note = "Eye patches were shrunk to this size and enlarged again, without retraining."
        figures.append(
            ("Low resolution", bars({main: {"36x60": protocols[main]["error_deg"], **low}}), note)
        )
    if results["ablations"]:
        figures.append(
            (
                "Ablation",
                bars(
                    {"whole": each(protocols[main])}
                    | {k: each(v) for k, v in results["ablations"].items()}
                ),
                "",
            )
        )
    pages.write_page(
        path,
        "evaluation.html",
        embedded=charts.embedded,
        results=results,
        main=main,
        meanings=MEANINGS,
        figures=figures,
        published=PUBLISHED,
    )
