"""Qt windows; needs the `app` extra."""
