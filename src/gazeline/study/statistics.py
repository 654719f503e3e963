"""Tests across systems, by SciPy and statsmodels. What cannot be computed says why."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

Scores = Mapping[str, Mapping[str, float]]
"""For each system, each participant's score."""
Result = dict[str, Any]
NO_VARIANCE = "the scores do not vary"


def unavailable(reason: str, statistic: str = "F") -> Result:
    return {statistic: None, "p": None, "reason": reason}


def one_way(scores: Scores) -> Result:
    """As in the paper, which treats the systems as separate groups."""
    groups = [np.array(list(by_person.values())) for by_person in scores.values() if by_person]
    between, within = len(groups) - 1, sum(map(len, groups)) - len(groups)
    if between < 1 or within < 1:
        return unavailable("it needs two systems and two participants")
    if max(np.ptp(group) for group in groups) < 1e-12:
        return unavailable(NO_VARIANCE)
    f, p = map(float, stats.f_oneway(*groups))
    return {
        "F": f,
        "df": [between, within],
        "p": p,
        "eta_squared": f * between / (f * between + within),
    }


def repeated_measures(scores: Scores) -> Result:
    table = pd.DataFrame(
        {system: by_person for system, by_person in scores.items() if by_person}
    ).dropna()
    if min(table.shape) < 2:
        return unavailable(
            "it needs two participants who finished two or more systems, and all of them"
        )
    values = table.to_numpy(float)
    if np.ptp(values - values.mean(axis=0) - values.mean(axis=1, keepdims=True)) < 1e-12:
        return unavailable("every participant shows exactly the same differences")
    person, system = np.indices(values.shape).reshape(2, -1)
    rows = pd.DataFrame({"person": person, "system": system, "score": values.ravel()})
    f, between, within, p = map(
        float, AnovaRM(rows, "score", "person", ["system"]).fit().anova_table.iloc[0]
    )
    effect = f * between / (f * between + within)
    return {
        "F": f,
        "df": [int(between), int(within)],
        "p": p,
        "partial_eta_squared": effect,
        "participants": len(table),
    }


def paired_tests(scores: Scores) -> list[Result]:
    """Each pair of systems, with Cohen's d of the differences and Holm's correction."""
    results = []
    for first, second in combinations(scores, 2):
        pairs = np.array(
            [
                (value, scores[second][who])
                for who, value in scores[first].items()
                if who in scores[second]
            ]
        )
        result: Result = {"systems": [first, second], "participants": len(pairs)}
        if len(pairs) < 2:
            result |= unavailable("it needs two participants who finished both", "t")
        elif np.ptp(differences := pairs[:, 0] - pairs[:, 1]) < 1e-12:
            result |= unavailable("the differences do not vary", "t")
        else:
            t, p = map(float, stats.ttest_rel(pairs[:, 0], pairs[:, 1]))
            mean = float(differences.mean())
            result |= {
                "t": t,
                "df": len(pairs) - 1,
                "p": p,
                "difference": mean,
                "cohens_d": mean / float(differences.std(ddof=1)),
            }
        results.append(result)
    if tested := [result for result in results if result["p"] is not None]:
        for result, p in zip(
            tested, multipletests([result["p"] for result in tested], method="holm")[1], strict=True
        ):
            result["p_holm"] = float(p)
    return results
