"""Whole jobs: a source to samples, and a list of looks to a profile."""
