"""Training, evaluating and exporting gaze networks; needs the `train` extra."""
