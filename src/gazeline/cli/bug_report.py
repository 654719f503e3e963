"""What `gazeline doctor --report` adds. A test that fails is a finding, not an error."""

import os
import platform
from collections import Counter
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from itertools import islice

import msgspec
import numpy as np

from gazeline.cli.choices import chosen_profile, usual_camera
from gazeline.cli.common import say
from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.interact.settings import Settings
from gazeline.personal.profile import Profile
from gazeline.sources.camera import LiveCamera
from gazeline.sources.devices import format_of, number_now
from gazeline.sources.open import camera_named
from gazeline.tracking.tracker import Tracker

LIBRARIES = ("opencv-python-headless", "ai-edge-litert", "av", "numpy", "PySide6-Essentials")
WARMING_FRAMES, TIMED_FRAMES, TRACKED_EVERY = 10, 60, 6
NO_APP = "needs the app extra"


def attempt(test: Callable[[], str]) -> str:
    try:
        return test()
    except GazelineError as error:
        return str(error)


def library(name: str) -> str:
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        return f"no {name}"


def saved_profile() -> Profile | None:
    path = chosen_profile(None, live=True)
    return Profile.load(path) if path else None


def profile_facts() -> str:
    profile = saved_profile()
    if profile is None:
        return "none"
    error_deg, camera = profile.quality.error_deg, profile.camera or "unknown"
    return f"{len(profile.looks)} looks, error {error_deg}°, camera {camera}"


def camera_facts(which: CameraId) -> str:
    camera = LiveCamera(number_now(which), may_wait=True)
    stated = format_of(camera.device)
    times_s, kept = [], []
    for count, frame in enumerate(islice(camera, WARMING_FRAMES, WARMING_FRAMES + TIMED_FRAMES)):
        times_s.append(frame.time_s or 0.0)
        if count % TRACKED_EVERY == 0 and frame.picture:
            kept.append(frame.picture)
    tracker, steps_s = Tracker(), np.diff(times_s)
    statuses = Counter(tracker.process(picture).status for picture in kept)
    width, height = kept[0].size_px
    return (
        f"{which} says {stated}. It gave {1 / steps_s.mean():.1f} a second, of {width}x{height}, "
        f"with gaps of up to {1000 * steps_s.max():.0f} ms; "
        f"brightness {kept[-1].whole(160).mean():.0f} of 255; "
        + ", ".join(f"{count} {status}" for status, count in statuses.items())
    )


def delay_facts(which: CameraId) -> str:
    from gazeline.app.camera_delay import measure_delay_s
    from gazeline.app.desktop import application

    application()
    camera = LiveCamera(number_now(which))
    say("Sit in front of the camera. The screen turns light and dark for six seconds.")
    delay_s = measure_delay_s(camera, Settings.load().monitor)
    if delay_s is None:
        return "not measured, as the screen's light did not show; dim the room"
    return f"{1000 * delay_s:.0f} ms from the screen to a frame, with the screen's own delay"


def scaling_facts() -> str:
    from gazeline.app.desktop import application

    return "; ".join(
        "{} at {},{}, {:.0%}".format(
            screen.name(), *screen.geometry().topLeft().toTuple(), screen.devicePixelRatio()
        )
        for screen in application().screens()
    )


def details(source: str | None) -> dict[str, str]:
    from gazeline.desktop.backends import permissions

    def camera() -> CameraId:
        if chosen := camera_named(source) if source else usual_camera(saved_profile()):
            return chosen
        raise GazelineError(f"There is no camera called {source}.")

    has_app = find_spec("PySide6") is not None
    desktop = [os.environ.get(name) for name in ("XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE")]
    return {
        "System": ", ".join(filter(None, [platform.platform(), *desktop])),
        "Libraries": ", ".join(map(library, LIBRARIES)),
        "Scaling": attempt(scaling_facts) if has_app else NO_APP,
        "Permissions": permissions() if has_app else NO_APP,
        "Settings": attempt(lambda: msgspec.json.encode(Settings.load()).decode()),
        "Profile": attempt(profile_facts),
        "Camera": attempt(lambda: camera_facts(camera())),
        "Delay": attempt(lambda: delay_facts(camera())) if has_app else NO_APP,
    }
