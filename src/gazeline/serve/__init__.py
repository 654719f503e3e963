"""A hub for live samples, markers and calibration, and a file for each protocol."""
