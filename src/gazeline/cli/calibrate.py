"""gazeline calibrate and gazeline validate"""

import math
from pathlib import Path
from typing import Annotated

import msgspec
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
from gazeline.tracking.listed_looks import Listing
from gazeline.tracking.tracker import Tracker

VideoOption = Annotated[Path | None, Option(help="The video that the list's times refer to.")]
OffsetOption = Annotated[
    float, Option(help="How much later the video has things happen than the list, if you know.")
]


def listing_of(looks: Path | None, video: Path | None, offset_s: float) -> Listing | None:
    if video and not looks:
        raise GazelineError("--video needs --from, a list of where the person looked when.")
    if not math.isfinite(offset_s) or (offset_s and not video):
        raise GazelineError("--offset-s needs a number, and --video.")
    return Listing(looks, video, offset_s) if looks else None


def calibrate(
    looks: Annotated[
        Path | None, Option("--from", help="A looks.csv. Without it, a window opens.")
    ] = None,
    video: VideoOption = None,
    offset_s: OffsetOption = 0,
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
    listing = listing_of(looks, video, offset_s)
    if listing is None:
        from gazeline.app.launch import Launch, run_calibration

        before = home.find_profile(str(output or home.DEFAULT)) if recentre else None
        launch = Launch(source, setup, before, model, mirrored, path, rotate)
        print(run_calibration(launch, method, moving))
        return
    with progress_bar("Reading the looks") as advance:
        profile = calibration.calibrate(
            listing.looks,
            listing.video,
            setup=Setup.load(setup) if setup else home.saved_setup(),
            model=model,
            method=method,
            mirrored=mirrored,
            rotate=rotate,
            offset_s=offset_s,
            progress=advance,
        )
    home.save_calibration(profile, path)
    print(f"{profile.quality.summary()}\nSaved {path}")


def validate(
    looks: Annotated[
        Path | None,
        Option("--from", help="A looks.csv of fresh looks. Without it, a window opens."),
    ] = None,
    video: VideoOption = None,
    offset_s: OffsetOption = 0,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Measure accuracy and precision on fresh points, in a window or from a list of looks."""
    path = chosen_profile(profile, live=True)
    if listing := listing_of(looks, video, offset_s):
        tracker = Tracker(setup, path, model, mirrored, rotate=rotate)
        with progress_bar("Reading the looks") as advance:
            accuracy = calibration.check(tracker, listing, advance)
        summary = accuracy.summary()
    else:
        from gazeline.app.launch import Launch, run_validation

        result = run_validation(Launch(source, setup, path, model, mirrored, rotate=rotate))
        accuracy, summary = result.accuracy, f"{result.summary()}\nLogged in {result.log()}"
    print(msgspec.json.encode(accuracy).decode() if as_json else summary)
