"""gaze.csv with its markers, batches, overlays and exports."""
