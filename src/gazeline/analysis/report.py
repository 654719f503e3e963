"""`analyse` and `report`: from an experiment to its tables and its one page."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from gazeline.analysis import figures, tidy
from gazeline.analysis.experiment import Experiment, listing
from gazeline.analysis.pooling import ERRORS_ACROSS, MOST_GROUPS, Pool
from gazeline.analysis.results import Results, Rules, results_of
from gazeline.analysis.stimuli import Stimuli, whole_screen
from gazeline.core import pages
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture
from gazeline.signals.trust import left_out_text

PAGE = "report.html"
OUTPUTS = [*tidy.COLUMNS, PAGE]


def stimuli_of(experiment: Experiment) -> Stimuli:
    """Beside the table of trials, beside the recordings, or in the current folder."""
    paths = [experiment.table, *(who.path for who in experiment.participants)]
    folders = dict.fromkeys([*(path.parent for path in paths if path), Path()])
    stimuli = Stimuli(list(folders), experiment.note)
    for name in dict.fromkeys(trial.stimulus for _, trial in experiment.each_trial()):
        stimuli.path_of(name)
    return stimuli


def note_doubtful_areas(experiment: Experiment, pool: Pool) -> None:
    if pool.too_small:
        names = [f"{area} ({listing(sorted(whose))})" for area, whose in pool.too_small.items()]
        experiment.note(
            f"Too small for the measured error, as an area should be {ERRORS_ACROSS} errors "
            f"across: {listing(names)}."
        )
    if pool.off_screen:
        width, height = next(iter(pool.off_screen.values()))
        names = list(pool.off_screen)
        experiment.note(
            f"These areas lie mostly off the {width}x{height} screen: {listing(names)}."
        )
    is_shared = [
        not (a.is_in_fractions or "participant" in a.chosen_by) for a in experiment.areas.rows
    ]
    if len(pool.screens_px) > 1 and any(is_shared):
        experiment.note(
            "The screens differ in size, but areas are in pixels. Fractions fit them all."
        )


def details_of(results: Results) -> dict[str, object]:
    recording = results.recording
    assert recording
    movements = [
        (kind, len(events), median(event.duration_s for event in events))
        for kind in ("fixation", "saccade", "blink", "closure")
        if (events := recording.of_kind(kind))
    ]
    return {
        "name": results.name,
        "known": results.known,
        "quality": results.quality,
        "is_stills": recording.is_stills,
        "movements": movements,
        "markers": recording.markers,
        "left_out": left_out_text(recording.doubts),
    }


def write_page(
    path: Path,
    experiment: Experiment,
    pool: Pool,
    stimuli: Stimuli,
    rules: Rules,
    alone: Results | None,
    backdrop: Picture | None = None,
) -> None:
    """A recording that is `alone` also gets scan paths and its details."""
    note_doubtful_areas(experiment, pool)
    maps = []
    for group in pool.groups.values():
        picture = stimuli.picture_of(group.stimulus, group.screen_px) if group.on_screen else None
        maps.append((group, figures.map_of(group, picture or backdrop, alone is not None)))
    courses = {title: course for title, course in pool.courses.items() if course}
    bin_count = max((sums.shape[1] for own in courses.values() for sums in own.values()), default=1)
    pages.write_page(
        path,
        "experiment.html",
        notes=experiment.notes,
        maps=maps,
        most_maps=MOST_GROUPS if pool.is_short_of_groups else None,
        most_fixations=figures.MOST_FIXATIONS,
        charts=[figures.chart_of(title, courses[title], bin_count) for title in sorted(courses)],
        charted=list(dict.fromkeys(name for course in courses.values() for name in course)),
        length_s=bin_count * rules.bin_s,
        ticks_s=figures.time_ticks_s(bin_count * rules.bin_s),
        colours=pages.COLOURS,
        summaries=pool.summaries,
        alone=details_of(alone) if alone else None,
    )


def analyse(
    experiment: Experiment,
    rules: Rules,
    folder: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Pool, list[str]]:
    """Also returns the names of the recordings that could not be analysed."""
    pool, stimuli, failed, alone = Pool(experiment), stimuli_of(experiment), [], None
    is_alone = sum(who.path is not None for who in experiment.participants) == 1
    with tidy.tables_in(folder, experiment.columns(), rules.bin_s) as tables:
        for done, who in enumerate(experiment.participants, 1):
            results = results_of(who, experiment, rules)
            if who.path and results.fault:
                experiment.note(f"{who.name} is left out: {results.fault}")
                failed.append(who.name)
            elif who.path and is_alone:
                alone = results
            tables.add(results)
            pool.add(results)
            progress(done, len(experiment.participants))
        write_page(folder / PAGE, experiment, pool, stimuli, rules, alone)
    return pool, failed


def report(experiment: Experiment, rules: Rules, path: Path, stimulus: Path | None) -> Results:
    """The page alone, for an experiment of one recording."""
    results = results_of(experiment.participants[0], experiment, rules)
    if results.recording is None:
        raise GazelineError(results.fault)
    backdrop = whole_screen(stimulus, results.screen_px) if stimulus else None
    if backdrop and results.kept() and not results.recording.has_points:
        raise GazelineError("A stimulus needs screen points. Track with --setup or --profile.")
    if backdrop and results.screen_px is None:
        results = results.on_screen_of(backdrop.size_px)
    pool = Pool(experiment)
    pool.add(results)
    write_page(path, experiment, pool, stimuli_of(experiment), rules, results, backdrop)
    return results
