"""Trains on the middle half of the pitch range, and measures unseen people outside it.

python benchmarks/pitch_range.py RUN
"""

import sys
from pathlib import Path

import numpy as np
import torch
from people import DATA

from gazeline.geometry.angles import error_deg
from gazeline.learn import eye_objectives
from gazeline.learn.datasets.reading import Options
from gazeline.learn.evaluation.estimators import Estimator
from gazeline.learn.evaluation.experiment import load
from gazeline.learn.presets import Recipe
from gazeline.learn.training import train

UNSEEN = ["p03", "p06", "p09", "p12"]


def main() -> None:
    torch.set_num_threads(1)
    recipe = Recipe(preset="teacher-real", steps=600)
    samples = load([DATA / "mpiigaze-eyes"], Options(), "one_eye", None)
    pitch = samples.table["gaze_rad"][:, 0]
    low, high = np.percentile(pitch, [25, 75])
    middle = (low < pitch) & (pitch < high)
    print(f"Training on pitch from {np.degrees(low):.1f}° to {np.degrees(high):.1f}°")
    for name, share in (("with redirected eyes", eye_objectives.REDIRECTED_SHARE), ("without", 0)):
        eye_objectives.REDIRECTED_SHARE = share
        network = train(recipe, samples[middle & ~samples.by(UNSEEN)], Path(sys.argv[1], name))
        estimator = Estimator.in_torch(network, recipe.inputs)
        slopes = []
        errors = []
        for who in UNSEEN:
            outside = samples[~middle & samples.by([who])]
            gaze = estimator.absolute(estimator.features(outside, None))
            truth = outside.table["gaze_rad"]
            slopes.append(np.polyfit(truth[:, 0], gaze[:, 0], 1)[0])
            errors.append(error_deg(gaze, truth).mean())
        print(
            f"{name}: pitch slope {np.mean(slopes):.2f}, error {np.mean(errors):.2f}°", flush=True
        )


if __name__ == "__main__":
    main()
