"""gazeline collect"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.calibrate import OffsetOption, VideoOption, listing_of
from gazeline.cli.common import (
    MirroredOption,
    RotateOption,
    SetupOption,
    SourceOption,
    progress_bar,
    say,
)
from gazeline.model.reader import Reader
from gazeline.model.runtime import FREE_MODEL, Model
from gazeline.personal import home
from gazeline.personal.looks import Look
from gazeline.tracking.listed_looks import gather_plausibly
from gazeline.tracking.tracker import Tracker


def collect(
    data: Annotated[Path, Argument(help="The dataset's folder. Each sitting is added to it.")],
    person: Annotated[str, Option(help="A name or a code, which their file is given.")],
    looks: Annotated[
        Path | None, Option("--from", help="A looks.csv. Without it, a window opens.")
    ] = None,
    video: VideoOption = None,
    offset_s: OffsetOption = 0,
    dots: Annotated[int, Option(min=6, max=2000, help="How many the window shows.")] = 60,
    source: SourceOption = None,
    setup: SetupOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
) -> None:
    """Record labelled eye patches, to train a model of your own."""
    from gazeline.learn import collecting

    listing = listing_of(looks, video, offset_s)
    path = collecting.file_of(data, person)
    say(notice := collecting.notice(path))
    gathered: list[Look] = []
    # The free model finds the looks, so that the data owes nothing to non-commercial weights.
    if listing:
        tracker = Tracker(setup or home.saved_setup(), None, FREE_MODEL, mirrored, rotate=rotate)
        with progress_bar("Reading the looks") as advance:
            found = gather_plausibly(
                tracker, listing, advance, mirrored is None, collecting.MOST_LOOKS
            )
        gathered = list(found.named)
        for line in [*found.corrected, *(f"Set aside: {why}" for why in found.set_aside[:12])]:
            say(line)
    else:
        from gazeline.app.launch import Launch, run_collection

        launch = Launch(source, setup, model=FREE_MODEL, mirrored=mirrored, rotate=rotate)
        gathered = run_collection(launch, notice, dots)
    reader = Reader(Model(FREE_MODEL))
    kept = collecting.without_strays(gathered, reader)
    error_deg = collecting.agreement_deg(kept, reader)
    if strays := len(gathered) - len(kept):
        say(f"Set aside: {strays} looks that missed their targets.")
    new, whole = collecting.add_looks(path, kept)
    say(f"Stored {new:,} eyes from {len(kept):,} looks, which agree to {error_deg:.1f}°.")
    say(f"{path} now holds {whole:,} eyes.")
