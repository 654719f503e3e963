"""Smoothing, fixations, saccades and blinks."""
