"""Gazeline turns an ordinary camera into an eye tracker."""

from gazeline.core.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.personal.profile import Profile
from gazeline.serve.session import Session
from gazeline.tracking.calibration import calibrate
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Tracker
from gazeline.tracking.whole_source import track

__all__ = [
    "GazelineError",
    "Profile",
    "Sample",
    "Session",
    "Setup",
    "Tracker",
    "calibrate",
    "track",
]
