"""Turns --setup and --profile into what a tracker takes."""

from pathlib import Path

from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.interact.settings import Settings
from gazeline.personal import home
from gazeline.personal.profile import Profile
from gazeline.sources.desktop import desktop_setup
from gazeline.sources.devices import identify


def chosen_profiles(names: list[str] | None, live: bool) -> tuple[Path, ...]:
    """A file may show anyone, so only a live camera gets the saved profile unasked."""
    if not names:
        return (home.profile_path(),) if live and home.profile_path().exists() else ()
    if names == ["none"]:
        return ()
    return tuple(home.find_profile(name) for name in names)


def chosen_profile(names: list[str] | None, live: bool) -> Path | None:
    if names and len(names) > 1:
        raise GazelineError("This command is for one person, so it takes one --profile.")
    return next(iter(chosen_profiles(names, live)), None)


def chosen_setup(path: Path | None, live: bool) -> Setup:
    given = Setup.load(path) if path else None
    return desktop_setup(given) if live else given or Setup()


def usual_camera(profile: Profile | None) -> CameraId:
    """The one that the profile was made with, or else the one that was chosen for the pointer."""
    return (profile and profile.camera) or Settings.load().chosen_camera or identify(0)
