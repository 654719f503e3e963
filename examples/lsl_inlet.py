"""Prints a second of the Gaze stream of `gazeline serve --lsl`."""

import json

import pylsl

(stream,) = pylsl.resolve_byprop("type", "Gaze", timeout=20)
inlet = pylsl.StreamInlet(stream)
labels = inlet.info().get_channel_labels()
for _ in range(30):
    values, stamp = inlet.pull_sample(timeout=20)
    print(
        json.dumps({"age_s": pylsl.local_clock() - stamp, **dict(zip(labels, values, strict=True))})
    )
