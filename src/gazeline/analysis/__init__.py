"""Measures and reports of a recording."""
