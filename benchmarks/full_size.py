"""Shows that the full-size I2DNet can fit one small real batch, with its own optimiser.

python benchmarks/full_size.py
"""

import numpy as np
import torch
from people import DATA

from gazeline.learn.evaluation.experiment import load
from gazeline.learn.presets import PRESETS, Recipe, build

FRAMES, MAX_STEPS = 4, 400


def main() -> None:
    torch.set_num_threads(1)
    recipe, preset = Recipe(preset="i2dnet", batch=FRAMES), PRESETS["i2dnet"]
    samples = load([DATA / "MPIIFaceGaze"], recipe.options, recipe.inputs.form, None)
    objective = preset.objective(build(recipe), recipe.inputs, samples, 0)
    batch, losses = objective.draw(np.random.default_rng(0), FRAMES), []
    (optimiser,) = preset.optimisers(objective)
    optimiser.param_groups[0]["lr"] *= recipe.rate_share
    for _ in range(MAX_STEPS):
        objective.zero_grad()
        (loss := objective(batch)).backward()
        optimiser.step()
        losses.append(loss.item())
        if np.mean(losses[-5:]) < 0.05 * losses[0]:
            break
    print(f"Loss {losses[0]:.4g}, and {np.mean(losses[-5:]):.4g} over the last 5 of {len(losses)}.")


if __name__ == "__main__":
    main()
