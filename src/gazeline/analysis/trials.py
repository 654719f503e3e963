"""A recording's trials, from a table or from its markers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.tables import Row, Table, column_name, name_key
from gazeline.recording.markers import SEPARATOR, Marker

COLUMNS, TIMES = ["participant", "trial"], ["start_s", "end_s"]
MAX_TRIALS = 500_000
ROUNDING_S = 0.001
WHOLE = "all"
"""The one trial of a recording that is not cut."""
EDGE = r"(start|end|stop)(?![^\W_])"
MARKER = re.compile(rf"\s*trial[\s_]*(\S.*?)[\s_:]+{EDGE}(.*)", re.I | re.S)
FACT = re.compile(r"(\w[\w-]*)\s*=\s*(.*?)[\s,;]*(?=[\s,;]\w[\w-]*\s*=|$)", re.S)
ABOUT_AN_EDGE = re.compile(r"(?=.*trial).*(start|begin|onset|end|stop|offset)", re.I | re.S)
OTHER_TIMES = re.compile(r"(trial_)?(start|end|stop|onset|offset)(_\w+)?")


@dataclass(frozen=True, kw_only=True)
class Trial:
    name: str
    start_s: float = -math.inf
    end_s: float = math.inf
    """Infinite where the recording's own start or end is meant."""
    facts: dict[str, str] = field(default_factory=dict)
    """Its `stimulus`, and its conditions."""
    fault: str = ""
    """Why it cannot be analysed."""

    @property
    def stimulus(self) -> str:
        return self.facts.get("stimulus", "")


def label_key(label: str) -> str:
    """The same for labels that a spreadsheet or a typist would turn into one another.

    >>> label_key("007"), label_key("7.0"), label_key("Cat.PNG")
    ('7', '7', 'cat.png')
    """
    number = re.fullmatch(r"0*([0-9]+?)(?:[.,]0+)?", label)
    return number[1] if number else name_key(label.replace("\\", "/"))


def label_of(row: Row, column: str) -> str:
    """With a decimal point, whatever the spreadsheet wrote."""
    text = row.text(column)
    is_decimal = row.table.decimal_mark == "," and re.fullmatch(r"-?[0-9]+,[0-9]+", text)
    return text.replace(",", ".") if is_decimal else text


def in_order(trials: Iterable[Trial], whose: object) -> list[Trial]:
    ordered = sorted(trials, key=lambda trial: trial.start_s)
    names: set[str] = set()
    for trial in ordered:
        if label_key(trial.name) in names:
            raise GazelineError(
                f"{whose}: trial {trial.name} comes twice. Give each its own name there."
            )
        names.add(label_key(trial.name))
        if trial.end_s <= trial.start_s:
            raise GazelineError(
                f"{whose}: trial {trial.name} is empty: it starts at {trial.start_s:g} s and ends "
                f"at {trial.end_s:g} s."
            )
    for first, second in pairwise(ordered):
        if math.isfinite(first.end_s) and first.end_s > second.start_s + ROUNDING_S:
            raise GazelineError(
                f"{whose}: trials {first.name} and {second.name} overlap, from "
                f"{second.start_s:g} to {first.end_s:g} s."
            )
    return ordered


def refuse_other_times(table: Table) -> None:
    table.refuse_misspelt(TIMES)
    if set(TIMES) <= table.columns.keys():
        return
    for column in table.columns.keys() - set(TIMES):
        if OTHER_TIMES.fullmatch(column):
            raise GazelineError(
                f"{table.path} has the column {column}; give times as start_s and end_s."
            )


def read_trials(path: Path) -> dict[str, list[Trial]]:
    """For each participant as the table spells them. Without times, markers must give those."""
    table = Table(path, COLUMNS)
    table.refuse_misspelt(["stimulus"])
    refuse_other_times(table)
    is_timed = bool(table.columns.keys() & TIMES)
    if lacking := [column for column in TIMES if is_timed and column not in table.columns]:
        raise GazelineError(f"{path} has no {lacking[0]} column.")
    others = [column for column in table.columns if column not in (*COLUMNS, *TIMES)]
    spellings: dict[str, str] = {}
    trials: dict[str, list[Trial]] = defaultdict(list)
    for row in table.at_most(MAX_TRIALS):
        if empty := [column for column in COLUMNS if not row.text(column)]:
            raise row.error(f"{empty[0]} has no value.")
        facts = {column: label_of(row, column) for column in others}
        trial, who = Trial(name=label_of(row, "trial"), facts=facts), row.text("participant")
        if is_timed:
            trial = replace(trial, start_s=row.number("start_s"), end_s=row.number("end_s"))
        trials[spellings.setdefault(label_key(who), who)].append(trial)
    if not trials:
        raise GazelineError(f"{path} lists no trials.")
    return {who: in_order(own, f"{path}, {who}") for who, own in trials.items()}


def facts_in(text: str) -> dict[str, str]:
    """
    >>> facts_in(' correct, stimulus="a zoo.png" set-size = 4;side=left')
    {'stimulus': 'a zoo.png', 'set_size': '4', 'side': 'left'}
    """
    return {column_name(key): value.strip("\"'") for key, value in FACT.findall(text)}


def marked_trials(markers: Sequence[Marker], source: Path) -> list[Trial]:
    """From `trial NAME start` to the first `trial NAME end`, or else to the next start.

    Either marker may go on with `stimulus=cat.png condition=easy`.
    """
    trials: list[Trial] = []
    place_of: dict[str, int] = {}
    for time_s, text in each_text(markers):
        if (found := MARKER.fullmatch(text)) is None:
            continue
        name, edge, more = found.groups()
        if edge.lower() == "start":
            place_of[label_key(name)] = len(trials)
            trials.append(Trial(name=name, start_s=time_s, facts=facts_in(more)))
        elif (n := place_of.get(label_key(name))) is not None:
            end_s, facts = min(time_s, trials[n].end_s), trials[n].facts | facts_in(more)
            trials[n] = replace(trials[n], end_s=end_s, facts=facts)
        else:
            raise GazelineError(f"{source}: trial {name} ends, but no marker starts it.")
    has_ends = any(math.isfinite(trial.end_s) for trial in trials)
    for n, trial in enumerate(trials):
        if math.isinf(trial.end_s):
            end_s = trials[n + 1].start_s if n + 1 < len(trials) else math.inf
            fault = "no marker ends it, as others do" if has_ends else ""
            trials[n] = replace(trial, end_s=end_s, fault=fault)
    return in_order(trials, source)


def each_text(markers: Sequence[Marker]) -> Iterator[tuple[float, str]]:
    return ((one.time_s, text) for one in markers for text in one.text.split(SEPARATOR))


def nearly_marking(markers: Sequence[Marker]) -> list[str]:
    """The markers that seem meant to cut a trial, but do not."""
    texts = (text for _, text in each_text(markers))
    return [
        repr(text) for text in texts if ABOUT_AN_EDGE.match(text) and not MARKER.fullmatch(text)
    ]


def timed_by(marked: Sequence[Trial], listed: Sequence[Trial], source: Path) -> list[Trial]:
    """The trials of a table that has no times."""
    if not marked:
        raise GazelineError(
            f"The table has no start_s and end_s, and no marker of {source} says "
            f"'trial {listed[0].name} start'."
        )
    by_name = {label_key(trial.name): trial for trial in marked}
    trials = []
    for trial in listed:
        own = by_name.get(label_key(trial.name)) or replace(trial, fault="no marker starts it")
        trials.append(replace(own, facts=own.facts | trial.facts))
    return trials
