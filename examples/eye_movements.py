"""Prints fixations, saccades and blinks as they end: python eye_movements.py 0|VIDEO"""

import sys

import gazeline
from gazeline.movements.events import find_events

for event in find_events(gazeline.track(sys.argv[1])):
    print(f"{event.start_s:7.2f} s  {event.kind:<9}{1000 * event.duration_s:5.0f} ms")
