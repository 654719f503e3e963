"""The training loop. Each step's randomness comes from its number, so a run resumes exactly."""

import hashlib
import logging
import math
import pickle
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch.nn.parallel import DistributedDataParallel

from gazeline.core.errors import GazelineError
from gazeline.core.files import ARCHIVE_ERRORS, replacing
from gazeline.geometry.angles import error_deg
from gazeline.learn import workers
from gazeline.learn.batches import features_of, on_arrays
from gazeline.learn.committee import as_teacher
from gazeline.learn.drawing import batches
from gazeline.learn.export import export
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.deanet import load_imagenet
from gazeline.learn.presets import PRESETS, Recipe, build
from gazeline.learn.samples import Samples
from gazeline.model.manifest import FORMAT_VERSION, Inputs, Manifest

log = logging.getLogger(__name__)
VALIDATIONS = 10
SAVE_EVERY_S = 60
Progress = Callable[[int, int], None]


def validation_error_deg(network: GazeNetwork, inputs: Inputs, samples: Samples) -> float:
    features = features_of(network, inputs, samples)
    truth = samples.table["gaze_rad"]
    if network.absolute:
        return float(error_deg(on_arrays(network, network.absolute)(features), truth).mean())
    assert network.differential
    eyes, other = samples.eyes(), np.arange(len(samples))
    for eye in np.unique(eyes):
        shuffled = np.random.default_rng(eye).permutation(np.flatnonzero(eyes == eye))
        other[shuffled] = np.roll(shuffled, 1)
    difference = on_arrays(network, network.differential)(features, features[other])
    return float(error_deg(truth[other] + difference, truth).mean())


def run_identity(recipe: Recipe, samples: Samples) -> str:
    labels = samples.table[["person", "name", "part"]].tolist(), samples.table["gaze_rad"].tobytes()
    return hashlib.sha256(msgspec.json.encode((recipe, labels))).hexdigest()


def saved_state(path: Path, identity: str) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        state = torch.load(path, "cpu", weights_only=True)
    except (pickle.UnpicklingError, *ARCHIVE_ERRORS):
        raise GazelineError(f"{path} is damaged. Remove it to start again.") from None
    if state["identity"] != identity:
        raise GazelineError(
            f"{path.parent} holds a run with other settings or other data. Repeat those to resume "
            f"it, or choose another folder. Its settings: {state['recipe']}"
        )
    return state


def move_halfway(network: GazeNetwork, towards: GazeNetwork) -> None:
    for own, other in zip(
        network.state_dict().values(), towards.state_dict().values(), strict=True
    ):
        if own.is_floating_point():
            own.lerp_(other, 0.5)


def train_teachers(
    recipe: Recipe, samples: Samples, run: Path, progress: Progress | None
) -> list[GazeNetwork]:
    """Each in a folder of its own within the run, on the same people as their student."""
    preset, teachers = PRESETS[recipe.preset], []
    for number, name in enumerate(preset.teachers, 1):
        steps = recipe.steps
        if steps:  # a shortened run shortens its teachers in proportion
            steps = math.ceil(steps * PRESETS[name].steps(samples) / preset.steps(samples))
        log.info("Teacher %d of %d: %s.", number, len(preset.teachers), name)
        # A network that goes on from its teacher keeps its seed, and so its validation days.
        seed = recipe.seed if preset.refines_its_teacher else recipe.seed + number
        own = msgspec.structs.replace(recipe, preset=name, steps=steps, seed=seed)
        teachers.append(as_teacher(train(own, samples, run / name, progress)))
    return teachers


def train(
    recipe: Recipe, samples: Samples, run: Path, progress: Progress | None = None
) -> GazeNetwork:
    """Trains or resumes, writes `run/model.zip`, and returns the network that validated best."""
    preset, path = PRESETS[recipe.preset], run / "checkpoint.pt"
    samples = preset.takes(samples)
    training, validation = samples.split_by_day(preset.validation, recipe.seed)
    batch = recipe.batch or preset.batch
    steps = recipe.steps or math.ceil(preset.examples(training) / batch)
    identity = run_identity(recipe, samples)
    state = saved_state(path, identity)
    teachers = train_teachers(recipe, samples, run, progress)
    network = build(recipe)
    if preset.refines_its_teacher:
        network.load_state_dict(teachers[0].state_dict())
    if state is None and recipe.preset == "deanet":
        load_imagenet(network)
    learner = partial(preset.objective, teachers=teachers) if teachers else preset.objective
    objective = learner(network, recipe.inputs, training, recipe.seed)
    objective.to(workers.best_device())
    optimisers = preset.optimisers(objective)
    rates = [recipe.rate_share * optimiser.param_groups[0]["lr"] for optimiser in optimisers]
    if state:
        objective.load_state_dict(state["objective"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        log.info("Resuming %s after step %d of %d.", run, state["step"], steps)
    else:
        state = {"identity": identity, "recipe": repr(recipe), "step": 0, "error_deg": math.inf}
    loss_of = DistributedDataParallel(objective) if workers.count() > 1 else objective
    saved_at = time.monotonic()

    own_share, to_do = max(2, batch // workers.count()), range(state["step"] + 1, steps + 1)
    for step, drawn in zip(to_do, batches(objective, own_share, to_do), strict=True):
        torch.manual_seed(hash((recipe.seed, workers.rank(), step)))
        objective.train().zero_grad()
        loss = loss_of(drawn)
        if not loss.isfinite():
            raise GazelineError(f"Training diverged at step {step}. Try a larger --batch.")
        loss.backward()
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * preset.schedule((step - 1) / steps)
            optimiser.step()
        if workers.rank():
            continue
        if due := step == steps or step % max(50, steps // VALIDATIONS) == 0:
            error = validation_error_deg(network, recipe.inputs, validation)
            log.info("Step %d of %d: loss %.3f, validation %.2f°", step, steps, loss.item(), error)
            if error < state["error_deg"] and preset.schedule(step / steps) <= preset.settled:
                best = {name: value.cpu().clone() for name, value in network.state_dict().items()}
                state |= {"error_deg": error, "best": best}
        if due or time.monotonic() - saved_at > SAVE_EVERY_S:
            state |= {"step": step, "objective": objective.state_dict()}
            state["optimisers"] = [optimiser.state_dict() for optimiser in optimisers]
            with replacing(path) as draft:
                torch.save(state, draft)
            saved_at = time.monotonic()
        if progress:
            progress(step, steps)

    if workers.rank() == 0:
        network.load_state_dict(state["best"])
        if preset.refines_its_teacher:
            move_halfway(network, towards=teachers[0])
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            preset=recipe.preset,
            inputs=recipe.inputs,
            labels=samples.labels,
            training_data=list(dict.fromkeys(source.name for source in samples.sources)),
            training_people=samples.people,
            licence="; ".join(sorted({source.licence for source in samples.sources})),
            steps=steps,
            may_lack_face=objective.may_lack_face,
            validation_error_deg=round(validation_error_deg(network, recipe.inputs, validation), 3),
        )
        export(network.cpu(), manifest, run / "model.zip")
    workers.wait_for_all()
    return network.to(workers.best_device()).eval()
