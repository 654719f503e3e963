"""Angles, cameras, screens and the normalised space."""
