"""Turns --setup and --profile into what a tracker takes."""

from pathlib import Path

from gazeline.geometry.setup import Setup
from gazeline.personal import home
from gazeline.sources.desktop import monitors


def chosen_profile(name: str | None, live: bool) -> Path | None:
    """A file may show anyone, so only a live camera gets the saved profile unasked."""
    if name is None:
        return home.profile_path() if live and home.profile_path().exists() else None
    return None if name == "none" else home.find_profile(name)


def chosen_setup(path: Path | None, live: bool) -> Setup:
    setup = Setup.load(path) if path else home.saved_setup() if live else Setup()
    found = monitors() if live else []
    return setup.over(found[0].setup()) if found else setup
