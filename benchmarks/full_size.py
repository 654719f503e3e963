"""Shows that the full-size networks can fit one small real batch, with their own optimisers.

python benchmarks/full_size.py
"""

import numpy as np
import torch
from people import DATA

from gazeline.learn.evaluation.experiment import load
from gazeline.learn.networks.deanet import load_imagenet
from gazeline.learn.presets import PRESETS, Recipe, build

MAX_STEPS = 400


def main() -> None:
    torch.set_num_threads(1)
    for name, size in (("deanet", 16), ("i2dnet", 4)):
        recipe, preset = Recipe(preset=name, batch=size), PRESETS[name]
        samples = load([DATA / "MPIIFaceGaze"], recipe.options, recipe.inputs.form, None)
        network = build(recipe)
        if name == "deanet":
            load_imagenet(network)
        objective = preset.objective(network, recipe.inputs, samples, 0)
        losses = []
        (optimiser,) = preset.optimisers(objective)
        optimiser.param_groups[0]["lr"] *= recipe.rate_share
        for _ in range(MAX_STEPS):
            objective.zero_grad()
            (loss := objective(objective.draw(np.random.default_rng(0), size))).backward()
            optimiser.step()
            losses.append(loss.item())
            if np.mean(losses[-5:]) < 0.05 * losses[0]:
                break
        print(
            f"{name}, batch of {size}: loss {losses[0]:.4g}, and "
            f"{np.mean(losses[-5:]):.4g} over the last 5 of {len(losses)} steps",
            flush=True,
        )


if __name__ == "__main__":
    main()
