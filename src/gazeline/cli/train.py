"""gazeline train"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gazeline.cli.common import ThreadsOption, progress_bar, say

PresetArgument = Annotated[
    str, Argument(help="compact, free, own, deanet, deanet-small, i2dnet or i2dnet-small.")
]
DataArgument = Annotated[list[Path], Argument(help="Dataset folders, as distributed.")]
Steps = Annotated[int | None, Option(min=1, help="Instead of the preset's own length.")]
Batch = Annotated[int | None, Option(min=2, help="Instead of the preset's own batch size.")]
Seed = Annotated[int, Option(min=0)]
LabelKind = Annotated[
    Literal["2018", "2014"] | None, Option(help="Convert the gaze labels to this kind.")
]
Colour = Annotated[bool, Option("--colour", help="DEANet on colour patches.")]
OneEye = Annotated[bool, Option("--one-eye", help="DEANet on one eye at a time.")]
NoHeadPose = Annotated[bool, Option("--no-head-pose", help="Leave the head pose out.")]
Concatenate = Annotated[bool, Option("--concatenate", help="I2DNet without its difference layer.")]
EyeDistance = Annotated[
    float, Option(min=300, max=800, help="The eyes' normalised distance in mm: 400, 500 or 600.")
]
RefitPose = Annotated[bool, Option("--refit-pose", help="Head pose by EPnP on the landmarks.")]


def limit_threads(threads: int | None) -> None:
    import cv2
    import torch

    cv2.setNumThreads(1)
    if threads:
        torch.set_num_threads(threads)


def train(
    preset: PresetArgument,
    data: DataArgument,
    run: Annotated[Path, Option("--output", "-o", help="The run's folder; a run in it resumes.")],
    without: Annotated[list[str] | None, Option(help="A person to leave out; may repeat.")] = None,
    steps: Steps = None,
    batch: Batch = None,
    seed: Seed = 0,
    labels: LabelKind = None,
    colour: Colour = False,
    one_eye: OneEye = False,
    no_head_pose: NoHeadPose = False,
    concatenate: Concatenate = False,
    eye_distance: EyeDistance = 600.0,
    refit_pose: RefitPose = False,
    threads: ThreadsOption = None,
) -> None:
    """Train a network and write RUN/model.zip."""
    from gazeline.learn import training, workers
    from gazeline.learn.datasets.prepare import prepare
    from gazeline.learn.presets import Recipe
    from gazeline.learn.samples import Samples

    limit_threads(threads)
    recipe = Recipe(
        preset=preset,
        steps=steps,
        batch=batch,
        seed=seed,
        labels=labels,
        colour=colour,
        head_pose=not no_head_pose,
        one_eye=one_eye,
        concatenate=concatenate,
        eye_distance_mm=eye_distance,
        refit_pose=refit_pose,
    )
    datasets = [prepare(folder, recipe.options) for folder in data]
    samples = Samples.of(datasets, recipe.inputs.form, recipe.labels)
    samples = samples[~samples.by(without or [])]
    with workers.together(), progress_bar(preset, workers.rank() == 0) as advance:
        training.train(recipe, samples, run, advance)
    if workers.rank() == 0:
        say(f"Wrote {run / 'model.zip'}. Give it to any command with --model.")
