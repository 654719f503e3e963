"""report.html and report.json."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gazeline.core import charts, pages
from gazeline.core.files import write_json
from gazeline.study.results import Results
from gazeline.study.summary import summarise

Systems = dict[str, dict[str, Any]]


def selection_times(systems: Systems) -> Figure:
    drawing = charts.figure(9, 1.2 + 0.5 * len(systems))
    axes = drawing.add_subplot(xlabel="Mean selection time (s); a dot for each participant")
    for place, system in enumerate(systems.values()):
        times = [
            facts["mean_time_s"]
            for facts in system["participants"].values()
            if facts["mean_time_s"]
        ]
        axes.barh(
            place,
            system["mean_time_s"] or 0,
            color=pages.COLOURS[place % len(pages.COLOURS)],
            alpha=0.6,
        )
        axes.plot(times, [place] * len(times), "k.")
    axes.set_yticks(range(len(systems)), map(charts.literal, systems))
    axes.invert_yaxis()
    return drawing


def misses_by_participant(systems: Systems, everyone: list[str]) -> Figure:
    drawing = charts.figure()
    width = 0.8 / len(systems)
    shown = everyone[:60]
    axes = drawing.add_subplot(ylabel="Misses")
    for place, (name, system) in enumerate(systems.items()):
        misses = [system["participants"].get(who, {}).get("misses", 0) for who in shown]
        colour = pages.COLOURS[place % len(pages.COLOURS)]
        axes.bar(
            np.arange(len(shown)) + (place + 0.5) * width - 0.4,
            misses,
            width,
            label=charts.literal(name),
            color=colour,
        )
    axes.set_xticks(range(len(shown)), map(charts.literal, shown), rotation=90 * (len(shown) > 16))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    drawing.legend(loc="outside upper center", ncols=min(len(systems), 4), frameon=False)
    return drawing


def misses_by_region(systems: Systems) -> Figure:
    rows = math.ceil(len(systems) / 3)
    drawing = charts.figure(9, 2.2 * rows)
    most = max(
        1, *(count for system in systems.values() for count in system["misses_by_block"].values())
    )
    for place, (name, system) in enumerate(systems.items(), 1):
        counts = np.reshape(list(system["misses_by_block"].values()), (system["grid"], -1))
        axes = drawing.add_subplot(rows, 3, place, xticks=[], yticks=[], title=charts.literal(name))
        axes.imshow(counts, "Oranges", vmin=0, vmax=1.5 * most, aspect=0.6)
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, str(count), ha="center", va="center")
    return drawing


def write_report(folder: Path) -> dict[str, Any]:
    summary = summarise(Results(folder))
    systems = summary["systems"]
    write_json(folder / "report.json", summary)
    pages.write_page(
        folder / "report.html",
        "study.html",
        embedded=charts.embedded,
        **summary,
        times=selection_times(systems),
        by_participant=misses_by_participant(systems, summary["participants"]),
        by_region=misses_by_region(systems),
    )
    return summary
