"""Runs GazeFollower or EyeTrax, for accuracy.py and speed.py.

    python peers.py track PEER VIDEO
    python peers.py features PEER PICTURES.txt FEATURES.json

It needs the peers' own environment, which docs/benchmarks.md describes, and not Gazeline.
"""

import json
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import cv2


class GazeFollower:
    def __init__(self, stills):
        import MNN

        # Its four busy-waiting threads would make it unfairly slow on one core.
        with_settings = MNN.nn.create_runtime_manager
        MNN.nn.create_runtime_manager = lambda settings: with_settings(
            tuple(one | {"numThread": 1} for one in settings)
        )
        from gazefollower import face_alignment, gaze_estimator, logger

        logger.Log.init(f"{tempfile.mkdtemp()}/log")
        self.aligner = face_alignment.MediaPipeFaceAlignment(enable_filter=not stills)
        self.estimator = gaze_estimator.MGazeNetGazeEstimator()

    def features(self, image):
        image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        result = self.estimator.detect(image, self.aligner.detect(0, image))
        return result.features if result.status else None


class EyeTrax:
    def __init__(self, stills):
        import eyetrax

        # GazeFollower ships the landmark model that EyeTrax would download.
        landmarker = files("gazefollower") / "res/model_weights/face_landmarker.task"
        self.estimator = eyetrax.GazeEstimator(face_landmarker_model=landmarker)
        self.showings = 3 if stills else 1  # it tracks, so it must settle on each new picture

    def features(self, image):
        for _ in range(self.showings):
            features, _ = self.estimator.extract_features(image)
        return features


PEERS = {"gazefollower": GazeFollower, "eyetrax": EyeTrax}


def track(name, video):
    peer, capture = PEERS[name](stills=False), cv2.VideoCapture(video)
    while capture.grab():
        peer.features(capture.retrieve()[1])


def features(name, pictures, output):
    peer = PEERS[name](stills=True)
    each = (peer.features(cv2.imread(line)) for line in Path(pictures).read_text().splitlines())
    Path(output).write_text(json.dumps([None if f is None else [*map(float, f)] for f in each]))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    {"track": track, "features": features}[sys.argv[1]](*sys.argv[2:])
