"""Trust, smoothing, fixations, dwell and gestures: each written once, for every consumer."""
