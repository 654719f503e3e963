"""gazeline demo"""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from gazeline.cli.common import ForceOption, ModelOption
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.recording.overlay import annotate, check_overlay, write_picture
from gazeline.sources.stills import is_picture, read_picture
from gazeline.tracking.tracker import Tracker


def portrait() -> Path:
    """Grace Hopper, whom the build puts here."""
    return Path(__file__).with_name("portrait") / "grace_hopper.jpg"


def unused_name() -> Path:
    names = (Path(f"gazeline-demo{f'-{n}' * (n > 1)}.png") for n in range(1, 10_000))
    return next(name for name in names if not name.exists())


def demo(
    output: Annotated[Path | None, Option("--output", "-o", help="The annotated picture.")] = None,
    model: ModelOption = None,
    force: ForceOption = False,
) -> None:
    """Track a portrait, to show that everything works. Needs no camera."""
    output = output or unused_name()
    check_output(output, force=force)
    if not is_picture(output):
        raise GazelineError("The output must be a picture, such as demo.png.")
    check_overlay(output, 1)
    tracker, picture = Tracker(model=model), read_picture(portrait())
    sample = tracker.process(picture)
    if sample.gaze_rad is None:
        raise GazelineError(f"The portrait gave {sample.status}. Run `gazeline doctor`.")
    write_picture(output, annotate(tracker, picture, [sample]))
    pitch, yaw = np.degrees(sample.gaze_rad)
    print(
        f"Grace Hopper looks {sample.lens_deg:.0f}° away from the lens: pitch {pitch:+z.0f}° and "
        f"yaw {yaw:+z.0f}° in the camera's frame, with confidence {sample.confidence:.2f}.\n"
        f"Wrote {output}: the green arrow is the gaze, and the blue one the head.\n"
        "Next, try your own camera: gazeline track 0 -o gaze.csv"
    )
