"""The gaze's step from sample to sample, on people who face the camera and speak.

python benchmarks/steadiness.py
"""

import numpy as np
from people import DATA

import gazeline
from gazeline.geometry.angles import error_deg


def main() -> None:
    steps_deg = []
    for video in sorted(DATA.glob("blinks/*.mp4")):
        gaze_rad = np.array([one.gaze_rad or (np.nan, np.nan) for one in gazeline.track(video)])
        steps_deg.append(error_deg(gaze_rad[1:], gaze_rad[:-1]))
    every_deg = np.concatenate(steps_deg)
    print(f"median {np.nanmedian(every_deg):.2f}°, RMS {np.sqrt(np.nanmean(every_deg**2)):.2f}°")


if __name__ == "__main__":
    main()
