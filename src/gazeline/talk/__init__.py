"""A voice by gaze: a call for help, phrases, and a keyboard."""
