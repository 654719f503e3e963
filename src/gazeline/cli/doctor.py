"""gazeline doctor"""

import platform
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from gazeline.cli.common import ForceOption, ModelOption, say
from gazeline.cli.demo import portrait
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output, data_folder, replacing
from gazeline.model.runtime import FREE_MODEL, Model, shipped_models
from gazeline.personal import home
from gazeline.sources.desktop import Monitor, monitors
from gazeline.sources.devices import find_cameras
from gazeline.sources.stills import read_picture
from gazeline.tracking.tracker import Tracker

EXTRAS = {"app": "PySide6", "lab": "pylsl", "train": "onnx"}
TIMED_FRAMES = 60
REPORT = Path("gazeline-report.txt")


def describe(monitor: Monitor) -> str:
    size_mm = monitor.setup().screen.size_mm
    size = "{:.0f} x {:.0f} mm".format(*size_mm) if size_mm else "size unknown"
    return "{} {}x{} px, {}".format(monitor.name, *monitor.size_px, size)


def frame_time_ms(model: Model) -> float:
    tracker = Tracker(model=model if model.absolute else FREE_MODEL)
    picture = read_picture(portrait())
    tracker.process(picture, 0)
    start_s = time.perf_counter()
    for frame in range(1, TIMED_FRAMES + 1):
        tracker.process(picture, frame / 30)
    return 1000 * (time.perf_counter() - start_s) / TIMED_FRAMES


def pointer_state(try_a_move: bool) -> str:
    if not find_spec(EXTRAS["app"]):
        return "needs the app extra"
    from gazeline.desktop.backends import diagnosis

    return diagnosis(try_a_move)


def findings(model: Model, try_a_move: bool) -> dict[str, str]:
    from importlib.metadata import version

    took_ms = frame_time_ms(model)
    cameras = [f"{one.number} {one.name or ''}".strip() for one in find_cameras()]
    return {
        "Gazeline": f"{version('gazeline')}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}",
        "Cameras": "; ".join(cameras) or "none found, or none that this program may use",
        "Screens": "; ".join(map(describe, monitors())) or "none found",
        "Models": f"{', '.join(shipped_models())}; using {model.name}",
        "Extras": ", ".join(
            f"{name} {'yes' if find_spec(module) else 'no'}" for name, module in EXTRAS.items()
        ),
        "Pointer": pointer_state(try_a_move),
        "Profiles": f"{', '.join(path.stem for path in home.saved_profiles()) or 'none'} "
        f"(in {data_folder()})",
        "Speed": f"{took_ms:.1f} ms a frame, enough for {1000 / took_ms:.0f} frames a second",
    }


def doctor(
    model: ModelOption = None,
    report: Annotated[
        bool, Option("--report", help="Also test the camera and the pointer, for a bug report.")
    ] = False,
    output: Annotated[Path, Option("--output", "-o", help="The report's file.")] = REPORT,
    source: Annotated[str | None, Option(help="The camera to test, by number or name.")] = None,
    force: ForceOption = False,
) -> None:
    """Report the cameras, screens, models, extras and speed."""
    if report:
        check_output(output, force=force)
    elif source or output != REPORT:
        raise GazelineError("--source and --output need --report.")
    found = findings(Model(model), try_a_move=report)
    if report:
        from gazeline.cli.bug_report import details

        del found["Profiles"]  # their names and folder may be people's
        found |= details(source)
    text = "".join(f"{topic:<13}{finding}\n" for topic, finding in found.items())
    print(text, end="")
    if report:
        with replacing(output) as draft:
            draft.write_text(text.replace(str(Path.home()), "~"), encoding="utf-8")
        say(f"Wrote {output}. It holds no picture.")
