"""Running an exported gaze network."""
