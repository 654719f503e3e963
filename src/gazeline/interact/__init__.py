"""What hands-free applications are built from: flows, things to draw, buttons, calibration."""
