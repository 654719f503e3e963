"""Gazeline turns an ordinary camera into an eye tracker."""

from gazeline.api.calibration import calibrate
from gazeline.api.tracking import track
from gazeline.errors import GazelineError
from gazeline.geometry.setup import Setup
from gazeline.personal.profile import Profile
from gazeline.sample import Sample
from gazeline.tracker import Tracker

__all__ = ["GazelineError", "Profile", "Sample", "Setup", "Tracker", "calibrate", "track"]
