"""The profiles and the setup in the user's data folder."""

import shutil
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, replacing
from gazeline.geometry.setup import Setup
from gazeline.personal.profile import Profile

DEFAULT, PREVIOUS = "default", "previous"


def profile_path(name: str = DEFAULT) -> Path:
    return data_folder() / "profiles" / f"{name}.profile"


def saved_profiles() -> list[Path]:
    return sorted(profile_path().parent.glob("*.profile"))


def find_profile(name: str) -> Path:
    """A file, or the name of a profile in the data folder."""
    for path in (Path(name), *(saved for saved in saved_profiles() if saved.stem == name)):
        if path.is_file():
            return path
    raise GazelineError(
        f"There is no profile {name}. `gazeline profile list` shows the saved ones."
    )


def save_calibration(profile: Profile, path: Path) -> None:
    """A new default profile keeps the one before it as `previous`."""
    if path == profile_path() and path.exists():
        with replacing(profile_path(PREVIOUS), private=True) as draft:
            shutil.copyfile(path, draft)
    profile.save(path)


def setup_path() -> Path:
    return data_folder() / "setup.toml"


def saved_setup() -> Setup:
    return Setup.load(setup_path()) if setup_path().exists() else Setup()
