"""gazeline track"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.choices import chosen_profiles, chosen_setup
from gazeline.cli.common import (
    ForceOption,
    MirroredOption,
    ModelOption,
    PeopleOption,
    ProfileOption,
    RotateOption,
    SceneOption,
    SetupOption,
    ThreadsOption,
    progress_bar,
    say,
)
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.geometry.scene import SceneFile
from gazeline.recording.job import Job, do
from gazeline.sources.open import camera_named
from gazeline.sources.stills import pictures_in


def track(
    sources: Annotated[
        list[str] | None,
        Argument(help="A camera's number, videos, pictures or folders of pictures."),
    ] = None,
    sessions: Annotated[
        Path | None,
        Option(help="In their place, a sessions.csv of videos to calibrate, check and track."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The CSV file, or a folder for several sources. By default, standard output.",
        ),
    ] = None,
    overlay: Annotated[
        Path | None,
        Option(help="A picture or video with each face's gaze, head and number drawn on it."),
    ] = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    people: PeopleOption = "user",
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    scene: SceneOption = None,
    threads: ThreadsOption = None,
    jobs: Annotated[
        int | None, Option(min=1, max=256, help="How many sources to track at once.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler's address, to track on its workers.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write where the person looks in every frame."""
    if bool(sources) == bool(sessions):
        raise GazelineError("Name a camera, video, picture or folder, or else give --sessions.")
    if sessions and profile:
        raise GazelineError("Each session is calibrated on its own looks, so give no --profile.")
    sources = sources or [str(sessions)]
    live = not sessions and any(camera_named(source) for source in sources)
    room = SceneFile(scene) if scene else None
    job = Job(
        source=sources[0],
        output=output,
        overlay=overlay,
        setup=chosen_setup(setup, live),
        profiles=chosen_profiles(profile, live),
        people=people,
        model=model,
        mirrored=mirrored,
        rotate=rotate,
        scene=room.scene if room and not live else room,
        threads=threads,
    )
    if (
        len(sources) > 1
        or sessions
        or scheduler
        or (output and (output.is_dir() or (jobs and not output.suffix)))
    ):
        if live or overlay or output is None or output.is_file() or output.suffix.lower() == ".csv":
            raise GazelineError(
                "Several sources or --sessions need -o FOLDER, and take no camera or --overlay."
            )
        from gazeline.recording import batch

        if sessions:
            planned = batch.plan_sessions(job, sessions, output, force)
        else:
            planned = batch.plan(job, sources, output)
        output.mkdir(parents=True, exist_ok=True)
        if failed := batch.run_all(planned, jobs or 1, scheduler, force):
            raise GazelineError(
                f"{failed} of {len(planned)} sources failed; the rest are in {output}."
            )
        return
    source = Path(job.source)
    inputs = [
        source,
        setup,
        *job.profiles,
        scene,
        Path(model or ""),
        *(pictures_in(source) if source.is_dir() else ()),
    ]
    for path in filter(None, (output, overlay)):
        check_output(path, inputs, force)
    if output and overlay and output.resolve() == overlay.resolve():
        raise GazelineError("The CSV and the overlay need different names.")
    if live:
        say("Tracking; press Ctrl-C to stop.")
    with progress_bar("Tracking", shown=bool(output) or not sys.stdout.isatty()) as advance:
        frames, answered = do(job, advance)
    if output:
        say(f"Wrote {output}: gaze in {answered} of {frames} frames.")
