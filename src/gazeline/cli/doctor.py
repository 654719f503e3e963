"""gazeline doctor"""

import platform
import time
from importlib.util import find_spec

from gazeline.cli.common import ModelOption
from gazeline.cli.demo import portrait
from gazeline.core.files import data_folder
from gazeline.model.runtime import FREE_MODEL, Model, shipped_models
from gazeline.personal import home
from gazeline.sources.camera import find_cameras
from gazeline.sources.desktop import Monitor, monitors
from gazeline.sources.stills import read_picture
from gazeline.tracking.tracker import Tracker

EXTRAS = {"app": "PySide6", "lab": "pylsl", "train": "onnx"}
TIMED_FRAMES = 60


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


def pointer_state() -> str:
    if not find_spec(EXTRAS["app"]):
        return "needs the app extra"
    from gazeline.desktop.backends import diagnosis

    return diagnosis()


def doctor(model: ModelOption = None) -> None:
    """Report the cameras, screens, models, extras and speed."""
    from importlib.metadata import version

    chosen = Model(model)
    took_ms = frame_time_ms(chosen)
    report = {
        "Gazeline": f"{version('gazeline')}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}",
        "Cameras": ", ".join(map(str, find_cameras())) or "none found",
        "Screens": "; ".join(map(describe, monitors())) or "none found",
        "Models": f"{', '.join(shipped_models())}; using {chosen.name}",
        "Extras": ", ".join(
            f"{name} {'yes' if find_spec(module) else 'no'}" for name, module in EXTRAS.items()
        ),
        "Pointer": pointer_state(),
        "Profiles": f"{', '.join(path.stem for path in home.saved_profiles()) or 'none'} "
        f"(in {data_folder()})",
        "Speed": f"{took_ms:.1f} ms a frame, enough for {1000 / took_ms:.0f} frames a second",
    }
    for topic, finding in report.items():
        print(f"{topic:<10}{finding}")
