"""A server for Gazepoint's Open Gaze API, as its PyGaze and PsychoPy clients speak it."""
