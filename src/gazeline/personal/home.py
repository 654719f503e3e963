"""The profiles and the setup in the user's data folder."""

import math
import re
import shutil
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, replacing
from gazeline.geometry.setup import Setup
from gazeline.personal.profile import Profile

DEFAULT, PREVIOUS = "default", "previous"
MOST_EARLIER = 20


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


def earlier_profiles() -> dict[int, Path]:
    found = [(re.fullmatch(r"earlier-([0-9]+)", path.stem), path) for path in saved_profiles()]
    return dict(sorted((int(match[1]), path) for match, path in found if match))


def error_deg_of(path: Path) -> float:
    try:
        return Profile.load(path).quality.error_deg or math.inf
    except GazelineError:
        return math.inf


def copy(source: Path, to: Path) -> None:
    with replacing(to, private=True) as draft:
        shutil.copyfile(source, draft)


def keep_in_history(path: Path) -> None:
    """Past the limit the oldest goes, but never the best."""
    copy(path, profile_path(f"earlier-{max(earlier_profiles(), default=0) + 1}"))
    earlier = list(earlier_profiles().values())
    if len(earlier) > MOST_EARLIER:
        earlier.remove(min(earlier, key=error_deg_of))
        earlier[0].unlink()


def save_calibration(profile: Profile, path: Path) -> None:
    """The one that it replaces is kept: a default one as `previous`, and any other as earlier."""
    if path.is_file() and path.resolve() == profile_path().resolve():
        if profile_path(PREVIOUS).exists():
            keep_in_history(profile_path(PREVIOUS))
        copy(path, profile_path(PREVIOUS))
    elif path.is_file():
        keep_in_history(path)
    profile.save(path)


def setup_path() -> Path:
    return data_folder() / "setup.toml"


def saved_setup() -> Setup:
    return Setup.load(setup_path()) if setup_path().exists() else Setup()
