"""An experiment's parts, matched up: recordings, their trials, and the areas of each."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gazeline.analysis.areas import Areas, read_areas
from gazeline.analysis.trials import (
    WHOLE,
    Trial,
    label_key,
    marked_trials,
    nearly_marking,
    read_trials,
    timed_by,
)
from gazeline.core.errors import GazelineError
from gazeline.core.files import found_beside
from gazeline.recording import markers, provenance

log = logging.getLogger(__name__)
MOST_NAMED = 8


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


@dataclass(frozen=True, kw_only=True)
class Participant:
    name: str
    path: Path | None = None
    trials: list[Trial] = field(default_factory=list)
    fault: str = ""
    """Why nothing of theirs can be analysed."""
    unread_markers: list[str] = field(default_factory=list)

    def facts_of(self, trial: Trial) -> dict[str, str]:
        return {**trial.facts, "participant": self.name, "trial": trial.name}


@dataclass(kw_only=True)
class Experiment:
    participants: list[Participant]
    table: Path | None
    """Of the trials."""
    areas: Areas = field(default_factory=lambda: Areas([]))
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        """It is said at once, and again on the page."""
        log.warning("%s", text)
        self.notes.append(text)

    def each_trial(self) -> Iterator[tuple[Participant, Trial]]:
        return ((who, trial) for who in self.participants for trial in who.trials)

    def columns(self) -> list[str]:
        """The stimulus and the conditions."""
        return list(dict.fromkeys(name for _, trial in self.each_trial() for name in trial.facts))


def recordings_among(paths: Sequence[Path], tables: Sequence[Path | None] = ()) -> list[Path]:
    """A folder stands for its recordings. What a pattern such as *.csv also catches is dropped."""
    found: dict[Path, Path] = {}
    others = {table.resolve() for table in tables if table}
    for path in paths:
        inside = sorted(path.glob("*.csv")) if path.is_dir() else None
        own = (
            [path] if inside is None else [p for p in inside if found_beside(p, provenance.ENDING)]
        )
        if not own:
            raise GazelineError(f"{path} holds no recording that has its .gazeline.json beside it.")
        for one in own:
            is_companion = one.name.endswith((f".{markers.ENDING}", f".{provenance.ENDING}"))
            if not is_companion and one.resolve() not in others:
                found.setdefault(one.resolve(), one)
    by_name: dict[str, Path] = {}
    for path in found.values():
        if (other := by_name.setdefault(label_key(path.stem), path)) is not path:
            raise GazelineError(f"{other} and {path} would be one participant. Rename one.")
    if not found:
        raise GazelineError("None of these files is a recording.")
    return list(found.values())


def with_trials(path: Path, listed: list[Trial] | None) -> Participant:
    """By the table's times if it has any, and otherwise by markers. With neither, it is whole."""
    who = Participant(name=path.stem, path=path, trials=listed or [])
    if listed and math.isfinite(listed[0].start_s):
        return who
    try:
        given, source = markers.markers_of(path), found_beside(path, markers.ENDING) or path
        who = replace(who, unread_markers=nearly_marking(given))
        marked = marked_trials(given, source)
        if listed:
            return replace(who, trials=timed_by(marked, listed, source))
        return replace(who, trials=marked or [Trial(name=WHOLE)])
    except (GazelineError, OSError) as error:
        return replace(who, fault=str(error))


def by_table(paths: Sequence[Path], table: Path, is_all: bool) -> Experiment:
    listed = read_trials(table)
    spellings = {label_key(who): who for who in listed}
    experiment = Experiment(participants=[], table=table)
    for path in paths:
        keys = [key for key in map(label_key, (path.stem, path.name)) if key in spellings]
        if keys:
            who = with_trials(path, listed.pop(spellings.pop(keys[0])))
        else:
            who = Participant(name=path.stem, path=path, fault=f"{table} has no trials for them.")
        experiment.participants.append(who)
    if not any(who.trials for who in experiment.participants):
        raise GazelineError(
            f"No participant of {table} ({listing(list(listed))}) has a recording. A participant "
            f"is a recording's name without its ending, such as {paths[0].stem}."
        )
    if not is_all:
        return experiment
    if listed:
        experiment.note(f"{table} names participants with no recording: {listing(list(listed))}.")
    for name, trials in listed.items():
        experiment.participants.append(Participant(name=name, trials=trials, fault="no recording"))
    return experiment


def by_markers(paths: Sequence[Path]) -> Experiment:
    found = [with_trials(path, None) for path in paths]
    uncut = [Trial(name=WHOLE)]
    if any(who.trials and who.trials != uncut for who in found):  # whole ones would not compare
        fault = "no marker starts a trial, as in the other recordings."
        found = [
            replace(who, trials=[], fault=fault) if who.trials == uncut else who for who in found
        ]
    return Experiment(participants=found, table=None)


def note_mismatches(experiment: Experiment, is_all: bool) -> None:
    rows, used, bare = experiment.areas.rows, set(), []
    for who, trial in experiment.each_trial():
        numbers = experiment.areas.numbers_for(who.facts_of(trial))
        used |= {n for n in numbers if rows[n].start_s < trial.end_s - trial.start_s}
        if not numbers and not who.fault:
            bare.append(trial.stimulus or f"trial {trial.name}")
    unused: dict[str, None] = {}
    for number, area in enumerate(rows):
        if number in used or (area.chosen_by and not is_all):
            continue
        where = [f"{column} {value}" for column, value in area.chosen_by.items()]
        when = [f"from {area.start_s:g} s after a trial's start"] if area.start_s > 0 else []
        unused[f"{area.name} ({', '.join(where + when)})"] = None
    if unused:
        experiment.note(f"These areas match no trial: {listing(list(unused))}.")
    if bare:
        experiment.note(f"No area is given for {listing(list(dict.fromkeys(bare)))}.")


def read_experiment(
    paths: Sequence[Path], trials: Path | None, areas: Path | None, is_all: bool = True
) -> Experiment:
    """A fault in a table is an error. One in a recording sets only that recording aside.

    Unless these are all the recordings, the tables may speak of others.
    """
    experiment = by_table(paths, trials, is_all) if trials else by_markers(paths)
    for who in experiment.participants:
        if who.unread_markers:
            experiment.note(
                f"{who.name}: these markers cut no trial, as they are not 'trial NAME start' or "
                f"'trial NAME end': {listing(who.unread_markers)}."
            )
    first = experiment.participants[0]
    if first.fault and not (is_all or trials) and first.path and first.path.is_file():
        experiment.note(f"{first.fault} The recording is shown whole.")
        experiment.participants = [replace(first, trials=[Trial(name=WHOLE)], fault="")]
    if not any(who.trials for who in experiment.participants):
        raise GazelineError(first.fault)
    if areas:
        is_cut = any(trial.name != WHOLE for _, trial in experiment.each_trial())
        known = ["participant", *(["trial"] if is_cut else []), *experiment.columns()]
        experiment.areas = Areas(read_areas(areas, known, experiment.note))
        note_mismatches(experiment, is_all)
    return experiment
