import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from helpers import spreadsheet_forms, write
from hypothesis import given
from hypothesis import strategies as st

from gazeline.study.plan import Plan, balanced_orders
from gazeline.study.questionnaires import sus_score, tlx_score
from gazeline.study.results import Results

MEANS = {"a": [1, 2, 3, 2], "b": [2, 3, 5, 2], "c": [4, 4, 6, 6]}
HEADER = "participant,system,trial,block,time_s\n"


def trials_csv():
    """Two hits around each mean; the third trial is a miss with c, and for P0 with b."""
    lines = []
    for system, means in MEANS.items():
        for who, mean in enumerate(means):
            last = "" if system == "c" or (system, who) == ("b", 0) else mean
            lines += [
                f"P{who},{system},{n},{3 * n},{time}\n"
                for n, time in enumerate((mean - 0.125, mean + 0.125, last), 1)
            ]
    return HEADER + "".join(lines)


def report(gazeline, text):
    write("study/trials.csv", text)
    gazeline("study", "report", "study")
    return json.loads(Path("study/report.json").read_text())


@given(st.integers(2, 7))
def test_orders_are_balanced_for_place_and_for_carry_over(count):
    orders = balanced_orders(count)
    places = Counter(pair for order in orders for pair in enumerate(order))
    followers = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(followers)) == (count**2, count * (count - 1))
    assert len(set(places.values())) == len(set(followers.values())) == 1


@given(st.integers(0, 999), st.sampled_from([3, 4, 5]), st.integers(1, 80))
def test_stimuli_are_seeded_even_and_never_repeat(seed, grid, trials):
    plan = Plan(grids=(grid,), trials=trials, seed=seed)
    blocks = plan.stimuli("P01", plan.conditions(0)[0])
    counts = [blocks.count(block) for block in range(1, grid**2 + 1)]
    assert blocks == plan.stimuli("P01", plan.conditions(0)[0])
    assert (sum(counts), max(counts) - min(counts) <= 1) == (trials, True)
    assert all(first != second for first, second in pairwise(blocks))


def test_scoring():
    assert [sus_score(answers) for answers in ([5, 1] * 5, [1, 5] * 5, [3] * 10)] == [100, 0, 50]
    assert sus_score([4, 2, 5, 1, 3, 2, 4, 3, 5, 2]) == 2.5 * (
        3 + 3 + 4 + 4 + 2 + 3 + 3 + 2 + 4 + 3
    )
    assert tlx_score([10, 20, 30, 40, 50, 90]) == 40


def test_statistics_against_sums_of_squares(gazeline):
    """Systems 56/3; within 12, of which people 26/3. And a - c is -3, -2, -3, -4."""
    found = report(gazeline, trials_csv())
    assert [found["systems"][name]["mean_time_s"] for name in "abc"] == [2, 3, 5]
    assert [found["systems"][name]["success_rate"] for name in "abc"] == pytest.approx(
        [1, 11 / 12, 2 / 3]
    )
    assert found["systems"]["c"]["misses_by_block"]["9"] == 4
    one_way, repeated = found["anova"]["time"], found["repeated_measures_anova"]["time"]
    assert (one_way["F"], one_way["eta_squared"]) == pytest.approx((7, 56 / 92))
    assert one_way["p"] == pytest.approx(
        (1 + 2 * 7 / 9) ** -4.5
    )  # exact for two degrees of freedom
    assert (repeated["F"], *repeated["df"]) == pytest.approx(((28 / 3) / (10 / 3 / 6), 2, 6))
    test = found["paired_t_tests"]["time"][1]
    assert (test["t"], test["cohens_d"]) == pytest.approx(
        (-6 / (2 / 3) ** 0.5, -3 / (2 / 3) ** 0.5)
    )
    assert test["p_holm"] == pytest.approx(3 * test["p"])
    assert found["anova"]["sus"]["F"] is None


def test_a_spreadsheets_copy_gives_the_same_report(gazeline):
    clean = report(gazeline, trials_csv())
    forms = spreadsheet_forms(trials_csv())
    for name in (
        "semicolons and decimal commas",
        "byte-order mark and capitals",
        "a title and empty rows",
    ):
        assert report(gazeline, forms[name]) == clean, name


def test_too_few_or_incomplete_participants_say_what_is_missing(gazeline):
    alone = report(gazeline, HEADER + "P1,a,1,1,2\nP1,b,1,1,\n")
    assert "two participants" in alone["anova"]["time"]["reason"]
    assert alone["notes"] == ["P1 missed every trial with b, so has no selection time."]
    partly = report(gazeline, trials_csv() + "P9,a,1,1,2\n")
    assert partly["repeated_measures_anova"]["time"]["participants"] == 4
    assert (partly["anova"]["time"]["df"], partly["anova"]["misses"]["df"]) == ([2, 10], [2, 9])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("P1,a,1,0,2\n", "numbered from 1"),
        ("P1,a,1,1,2600\n", "Give seconds"),
        ("P1,a,1,1,2\np1,A,1,2,2\n", "twice"),
        ("P1,a,1,1,miss\n", "not a number"),
    ],
)
def test_a_faulty_file_names_its_fault(gazeline, rows, message):
    write("study/trials.csv", HEADER + rows)
    gazeline("study", "report", "study", fails_with=message)


def test_names_stay_text_and_groups_are_compared(gazeline):
    Path("study").mkdir()
    results = Results(Path("study"))
    who = "=cmd|<script>"
    system = "@$\\x$<b>"
    results.add("participants", participant=who, spectacles="yes")
    results.add("trials", participant=who, system=system, trial=1, block=1, time_s=1.5)
    results.add(
        "forms",
        participant=who,
        system=system,
        comment="<img src=x>",
        **{f"sus_{n}": 3 for n in range(1, 11)},
    )
    assert "'=cmd|<script>,'@" in Path("study/trials.csv").read_text()
    found = report(gazeline, Path("study/trials.csv").read_text())["systems"][system]
    assert (found["sus"], found["tlx"], found["spectacles"]["with"]["mean_time_s"]) == (
        50,
        None,
        1.5,
    )
    assert not any(
        tag in Path("study/report.html").read_text() for tag in ("<script>", "<b>", "<img src=x")
    )


def test_a_row_is_added_in_the_form_that_a_spreadsheet_left():
    write("trials.csv", "System;Participant;Trial;Block;Time_s;Notes\na;P1;1;1;1,5;fine")
    Results(Path()).add("trials", participant="P1", system="a", trial=2, block=3, time_s=2.25)
    assert [trial.time_s for trial in Results(Path()).trials()] == [1.5, 2.25]
