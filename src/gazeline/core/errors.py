"""The error that bad input raises."""


class GazelineError(Exception):
    """A problem that the user can put right; the message says what it is."""
