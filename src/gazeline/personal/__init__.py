"""Calibration: looks, the correction fitted to them, and the profile that keeps them."""
