"""From frames to samples: a Person for each face, the Tracker in front, and whole jobs."""
