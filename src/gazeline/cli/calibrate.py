"""gazeline calibrate and gazeline validate"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gazeline.cli.choices import chosen_profile
from gazeline.cli.common import (
    ForceOption,
    MirroredOption,
    ModelOption,
    ProfileOption,
    RotateOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
    progress_bar,
)
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.geometry.setup import Setup
from gazeline.personal import home
from gazeline.tracking import calibration


def calibrate(
    looks: Annotated[
        Path | None, Option("--from", help="A looks.csv. Without it, a window opens.")
    ] = None,
    video: Annotated[Path | None, Option(help="The video that the list's times refer to.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default, the saved profile.")
    ] = None,
    method: Annotated[
        str | None, Option(help="process (the default), offset, polynomial, or grid for DEANet.")
    ] = None,
    moving: Annotated[
        bool, Option("--moving", help="In the window, follow a moving target.")
    ] = False,
    recentre: Annotated[
        bool, Option("--recentre", help="In the window, only recentre the profile.")
    ] = False,
    source: SourceOption = None,
    setup: SetupOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
    force: ForceOption = False,
) -> None:
    """Make a profile, from twelve looks at the screen or from a list of looks."""
    if looks and (recentre or moving):
        raise GazelineError("--recentre and --moving are for the window, and take no --from.")
    if output:
        check_output(output, [looks, video, setup], force or recentre)
    path = output or home.profile_path()
    if looks is None:
        if video:
            raise GazelineError("--video needs --from, a list of where the person looked when.")
        from gazeline.app.launch import Launch, run_calibration

        before = home.find_profile(str(output or home.DEFAULT)) if recentre else None
        launch = Launch(source, setup, before, model, mirrored, path, rotate)
        print(run_calibration(launch, method, moving))
        return
    with progress_bar("Reading the looks") as advance:
        profile = calibration.calibrate(
            looks,
            video,
            setup=Setup.load(setup) if setup else home.saved_setup(),
            model=model,
            method=method,
            mirrored=mirrored,
            rotate=rotate,
            progress=advance,
        )
    home.save_calibration(profile, path)
    print(f"{profile.quality.summary()}\nSaved {path}")


def validate(
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Measure accuracy and precision on fresh points, and log them."""
    from gazeline.app.launch import Launch, run_validation

    path = chosen_profile(profile, live=True)
    print(run_validation(Launch(source, setup, path, model, mirrored, rotate=rotate)))
