"""An experiment written for a Gazepoint tracker, run against Gazeline.

gazeline serve --opengaze --record gaze.csv
python examples/pygaze_experiment.py [PORT]
"""

import sys
import time

from pygaze._eyetracker.opengaze import OpenGazeTracker

tracker = OpenGazeTracker(port=int(sys.argv[1]) if sys.argv[1:] else 4242, logfile="pygaze.tsv")
print(len(tracker.calibrate()), "calibration points")
while not tracker.enable_send_data(True):  # on a silent link, PyGaze can starve its own sender
    pass
tracker.start_recording()
tracker.log("trial 1")
time.sleep(2)
print("gaze at", tracker.sample())
tracker.stop_recording()
tracker.close()
