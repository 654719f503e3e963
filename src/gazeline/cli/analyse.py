"""gazeline analyse, report and replay"""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.common import ForceOption, SetupOption, progress_bar, say
from gazeline.cli.export import PersonOption, RecordingArgument
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.recording.markers import markers_path
from gazeline.signals.trust import left_out_text

TrialsOption = Annotated[
    Path | None,
    Option(help="A CSV of participant,trial,start_s,end_s. Without it, markers cut the trials."),
]
AreasOption = Annotated[Path | None, Option(help="A CSV of name,x_px,y_px,width_px,height_px.")]
LatencyOption = Annotated[
    float, Option(min=0, max=2000, help="The camera's latency, taken off the gaze's times.")
]


def analyse(
    recordings: Annotated[list[Path], Argument(help="Recordings, or folders of them.")],
    folder: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    trials: TrialsOption = None,
    areas: AreasOption = None,
    bin_ms: Annotated[float, Option(min=10, max=3_600_000, help="Of timecourse.csv.")] = 100,
    min_valid: Annotated[
        float,
        Option(min=0, max=1, help="Exclude trials with gaze in a smaller share of their time."),
    ] = 0,
    max_error_deg: Annotated[
        float | None,
        Option(min=0, help="Exclude trials whose measured error is larger, or unknown."),
    ] = None,
    latency_ms: LatencyOption = 0,
    person: PersonOption = 0,
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Cut recordings into trials, and write tidy tables and one HTML page."""
    from gazeline.analysis import report
    from gazeline.analysis.experiment import listing, read_experiment, recordings_among
    from gazeline.analysis.results import Rules

    if math.isnan(bin_ms + min_valid + latency_ms + (max_error_deg or 0)):
        raise GazelineError("An option is nan, which is not a number.")
    paths = recordings_among(recordings, [trials, areas])
    if folder.exists() and not folder.is_dir():
        raise GazelineError(f"{folder} is a file; name a folder.")
    for name in report.OUTPUTS if folder.exists() else ():
        check_output(folder / name, [*paths, trials, areas], force)
    rules = Rules(
        bin_s=bin_ms / 1000,
        min_valid=min_valid,
        max_error_deg=max_error_deg,
        latency_s=latency_ms / 1000,
        person=person,
        setup=setup,
    )
    experiment = read_experiment(paths, trials, areas)
    with progress_bar("Analysing") as advance:
        pool, failed = report.analyse(experiment, rules, folder, advance)
    kept = sum(summary.kept for summary in pool.summaries)
    count = sum(summary.trials for summary in pool.summaries)
    say(f"Kept {kept} of {count} trials. Wrote {', '.join(report.OUTPUTS)} in {folder}.")
    if failed:
        raise GazelineError(f"{len(failed)} of {len(paths)} recordings failed: {listing(failed)}.")


def report(
    recording: RecordingArgument,
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    stimulus: Annotated[Path | None, Option(help="A picture of what filled the screen.")] = None,
    trials: TrialsOption = None,
    areas: AreasOption = None,
    person: PersonOption = 0,
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Write the page of `analyse` for one recording, with its scan path and details."""
    from gazeline.analysis.experiment import read_experiment
    from gazeline.analysis.report import report
    from gazeline.analysis.results import Rules

    inputs = [recording, markers_path(recording), stimulus, trials, areas, setup]
    check_output(output, inputs, force)
    rules = Rules(person=person, setup=setup, takes_stills=True)
    experiment = read_experiment([recording], trials, areas, is_all=False)
    results = report(experiment, rules, output, stimulus)
    if results.recording and (left_out := left_out_text(results.recording.doubts)):
        say(left_out)
    say(f"Wrote {output}")


def replay(
    recording: RecordingArgument,
    output: Annotated[Path, Option("--output", "-o", help="The video to write.")],
    screen: Annotated[
        Path | None,
        Option(help="A video of the screen. Without it, the trials' stimuli are shown."),
    ] = None,
    offset_s: Annotated[
        float | None,
        Option(help="The video's time at which the recording starts. By default, by their clocks."),
    ] = None,
    trials: TrialsOption = None,
    latency_ms: LatencyOption = 0,
    person: PersonOption = 0,
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Draw the gaze and its fixations over a screen recording, or over the trials' stimuli."""
    from gazeline.analysis import replay
    from gazeline.analysis.experiment import read_experiment
    from gazeline.analysis.measures import Gaze
    from gazeline.analysis.report import stimuli_of
    from gazeline.recording.one_person import OnePerson
    from gazeline.recording.provenance import read_provenance
    from gazeline.recording.recorded import Recording
    from gazeline.recording.video_writer import check_video_name
    from gazeline.sources.video import Video

    if (screen and trials) or (offset_s is not None and not (screen and math.isfinite(offset_s))):
        raise GazelineError("Give either --screen, with or without --offset-s, or --trials.")
    check_video_name(output)
    check_output(output, [recording, screen], force)
    recorded = Recording.of(OnePerson(recording, person, gaze_only=True))
    known = read_provenance(recording, setup)
    screen_px = known.setup.screen.size_px
    if recorded.is_stills or not recorded.has_points:
        raise GazelineError(f"{recording} has no screen points over time, which a replay needs.")
    if screen_px is None:
        raise GazelineError(f"The size of the screen of {recording} is unknown. Give --setup.")
    gaze = Gaze.of(recorded, latency_ms / 1000)
    if screen:
        video = Video(screen)
        if offset_s is None:
            offset_s = replay.offset_by_clock_s(video, known.started)
        scene = replay.screen_scene(video, offset_s, gaze, screen_px)
    else:
        experiment = read_experiment([recording], trials, None, is_all=False)
        who = experiment.participants[0]
        if who.fault:
            raise GazelineError(who.fault)
        scene = replay.trials_scene(who.trials, stimuli_of(experiment), gaze, screen_px)
    with progress_bar("Drawing") as advance:
        replay.write_replay(output, scene, gaze, screen_px, advance)
    say(f"Wrote {output}")
