"""A study's results as numbers: the content of report.json."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from gazeline.core.errors import GazelineError
from gazeline.core.files import require_file
from gazeline.study import statistics
from gazeline.study.results import Results, Trial, grid_of

MEASURES = {"time": "mean_time_s", "misses": "misses", "tlx": "tlx", "sus": "sus"}
MAX_SYSTEMS = 30

PAPER = {
    "source": "Murthy et al. 2021: 16 people, 25 trials each, 3x3",
    "systems": {
        "I2DNet-tracker": {
            "success_rate": 0.9175,
            "mean_time_s": 2.6,
            "misses": 33,
            "tlx": 26.5,
            "sus": 81.8,
        },
        "OpenFace_NN": {
            "success_rate": 0.8125,
            "mean_time_s": None,
            "misses": 75,
            "tlx": 32.0,
            "sus": 75.5,
        },
        "WebGazer.js": {
            "success_rate": 0.7175,
            "mean_time_s": 3.1,
            "misses": 113,
            "tlx": 37.4,
            "sus": 72.6,
        },
    },
    "spectacles": {
        "I2DNet-tracker": {"without": [2.373, 1.1], "with": [2.988, 3.2]},
        "OpenFace_NN": {"without": [3.083, 3.2], "with": [3.035, 6.5]},
        "WebGazer.js": {"without": [3.271, 6.8], "with": [2.893, 7.3]},
    },
    "findings": {
        "time": "no effect by ANOVA; the I2DNet-tracker was faster than WebGazer.js (p < 0.05)",
        "misses": "F(2, 45) = 5.16, p < 0.05, η² = 0.186; "
        "the I2DNet-tracker had fewer than either (p < 0.05)",
        "tlx": "no effect by ANOVA; the I2DNet-tracker was lower than WebGazer.js",
        "sus": "no effect by ANOVA; the I2DNet-tracker was higher than WebGazer.js",
    },
}


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def describe_system(
    trials: list[Trial], forms: dict[str, dict[str, Any]], spectacles: dict[str, bool | None]
) -> dict[str, Any]:
    by_person: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        by_person[trial.participant].append(trial)
    people = {
        who: {
            "trials": len(own),
            "misses": sum(trial.time_s is None for trial in own),
            "mean_time_s": mean(trial.time_s for trial in own),
            **forms.get(who, {"tlx": None, "sus": None}),
        }
        for who, own in sorted(by_person.items())
    }
    groups = {}
    for name, wears in (("without", False), ("with", True)):
        if group := [facts for who, facts in people.items() if spectacles.get(who) is wears]:
            groups[name] = {
                "participants": len(group),
                **{key: mean(f[key] for f in group) for key in ("mean_time_s", "misses")},
            }
    missed = Counter(trial.block for trial in trials if trial.time_s is None)
    grid = grid_of(trials)
    outside = [trial.presses_outside for trial in trials if trial.presses_outside is not None]
    return {
        "grid": grid,
        "trials": len(trials),
        "misses": missed.total(),
        "success_rate": 1 - missed.total() / len(trials),
        **{
            key: mean(facts[key] for facts in people.values())
            for key in ("mean_time_s", "tlx", "sus")
        },
        "presses_outside": sum(outside) if outside else None,
        "misses_by_block": {str(block): missed[block] for block in range(1, grid**2 + 1)},
        "participants": people,
        "spectacles": groups,
    }


def summarise(results: Results) -> dict[str, Any]:
    require_file(results.folder / "trials.csv")
    by_system: dict[str, list[Trial]] = defaultdict(list)
    for trial in results.trials():
        by_system[trial.system].append(trial)
    if not 0 < len(by_system) <= MAX_SYSTEMS:
        raise GazelineError(
            f"{results.folder / 'trials.csv'} must hold trials of 1 to {MAX_SYSTEMS} systems."
        )
    forms, spectacles = results.forms(), results.spectacles()
    systems = {
        name: describe_system(
            trials,
            {f.participant: {"tlx": f.tlx, "sus": f.sus} for f in forms if f.system == name},
            spectacles,
        )
        for name, trials in sorted(by_system.items())
    }
    everyone = sorted({who for system in systems.values() for who in system["participants"]})
    notes, complete = [], {}
    for name, system in systems.items():
        counts = Counter(facts["trials"] for facts in system["participants"].values())
        usual = max(counts, key=lambda count: (counts[count], count))
        complete[name] = {
            who for who, facts in system["participants"].items() if facts["trials"] == usual
        }
        for who in everyone:
            facts = system["participants"].get(who)
            if facts is None:
                notes.append(f"{who} has no trials with {name}.")
            elif who not in complete[name]:
                notes.append(
                    f"{who} has {facts['trials']} trials with {name}, not {usual}, "
                    "so their misses are not tested."
                )
            elif facts["mean_time_s"] is None:
                notes.append(f"{who} missed every trial with {name}, so has no selection time.")
    notes += [
        f"{who} went on with {name} without passing its calibration gate."
        for who, name in results.failed_gates()
    ]
    scores = {
        measure: {
            name: {
                who: facts[key]
                for who, facts in system["participants"].items()
                if facts[key] is not None and (measure != "misses" or who in complete[name])
            }
            for name, system in systems.items()
        }
        for measure, key in MEASURES.items()
    }
    return {
        "format_version": 1,
        "participants": everyone,
        "systems": systems,
        "anova": {measure: statistics.one_way(values) for measure, values in scores.items()},
        "repeated_measures_anova": {
            measure: statistics.repeated_measures(values) for measure, values in scores.items()
        },
        "paired_t_tests": {
            measure: statistics.paired_tests(values) for measure, values in scores.items()
        },
        "comments": [
            {"participant": f.participant, "system": f.system, "text": f.comment}
            for f in forms
            if f.comment
        ],
        "notes": notes,
        "paper": PAPER,
    }
