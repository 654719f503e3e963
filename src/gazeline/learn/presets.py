"""The named networks, and how each is trained."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from msgspec import Struct
from torch import nn
from torch.optim import SGD, Adam, AdamW, Optimizer

from gazeline.core.errors import GazelineError
from gazeline.geometry.normalise import EYE, FACE, PatchShape
from gazeline.learn import objectives
from gazeline.learn.datasets.reading import Options
from gazeline.learn.eye_objectives import GazeAndLids, SecondOpinion, Student, WithLabelledLids
from gazeline.learn.muon import Muon
from gazeline.learn.networks import i2dnet
from gazeline.learn.networks.base import GazeNetwork, channels_last
from gazeline.learn.networks.compact import compact
from gazeline.learn.networks.deanet import deanet
from gazeline.learn.samples import Samples
from gazeline.learn.varied_frames import VariedGaze, VariedPairs
from gazeline.model.manifest import Form, Inputs, Labels


class Recipe(Struct, frozen=True, kw_only=True):
    """All that decides a training run, apart from its data."""

    preset: str
    steps: int | None = None
    batch: int | None = None
    seed: int = 0
    labels: Labels | None = None
    colour: bool = False
    head_pose: bool = True
    one_eye: bool = False
    concatenate: bool = False
    eye_distance_mm: float = EYE.distance_mm
    refit_pose: bool = False

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise GazelineError(f"There is no preset {self.preset}. Choose: {', '.join(PRESETS)}.")
        if (self.colour or self.one_eye) and not self.preset.startswith("deanet"):
            raise GazelineError("--colour and --one-eye are variants of DEANet.")
        if self.concatenate and not self.preset.startswith("i2dnet"):
            raise GazelineError("--concatenate is a variant of I2DNet.")

    @property
    def inputs(self) -> Inputs:
        form: Form = "one_eye" if self.one_eye else PRESETS[self.preset].form
        eye = PatchShape(EYE.size_px, EYE.focal_px, self.eye_distance_mm)
        is_face = form == "face"
        return Inputs(
            form=form,
            eye=eye,
            face=FACE if is_face else None,
            colour=self.colour,
            head_pose=self.head_pose and not is_face,
        )

    @property
    def rate_share(self) -> float:
        """A batch smaller than the preset's needs a smaller learning rate, or DEANet's diverges."""
        return min(1, (self.batch or math.inf) / PRESETS[self.preset].batch)

    @property
    def options(self) -> Options:
        return Options(self.colour, self.inputs.eye, self.refit_pose)


def muon_and_adamw(
    objective: nn.Module, weight_decay: float = 0.3, rate_share: float = 1
) -> list[Optimizer]:
    large = {p: None for p in objective.parameters() if p.ndim > 1 and p.numel() > 9000}
    rest = [p for p in objective.parameters() if p not in large]
    muon = Muon(large, lr=0.01 * rate_share, weight_decay=weight_decay, momentum=0.9)
    return [muon, AdamW(rest, 3e-3 * rate_share, weight_decay=0.02, fused=True)]


def rise_then_fall(done: float) -> float:
    return min(0.02 + done / 0.03, 1 - done)


@dataclass(frozen=True)
class Preset:
    form: Form
    build: Callable[[Recipe], GazeNetwork]
    objective: Callable[..., objectives.Objective]
    batch: int
    examples: Callable[[Samples], int]
    """How many samples or pairs a whole run draws."""
    optimisers: Callable[[nn.Module], list[Optimizer]] = muon_and_adamw
    schedule: Callable[[float], float] = rise_then_fall
    """The share of the learning rate, from the share of the run that is done."""
    validation: float = 0.04
    takes: Callable[[Samples], Samples] = Samples.without_blinks
    """The part of the given data that it learns from."""
    teachers: tuple[str, ...] = ()
    """Presets that are trained first. They are the objective's committee."""
    refines_its_teacher: bool = False
    """It starts from the teacher's weights, and ends as the mean of those and its own."""
    settled: float = 0.15
    """A checkpoint can be chosen once the rate is this low; earlier ones win only by luck."""

    def steps(self, samples: Samples) -> float:
        return self.examples(samples) / self.batch


def rendered_only(samples: Samples) -> Samples:
    if recorded := samples.recorded().sources:
        raise GazelineError(
            f"The free model learns from rendered eyes alone, but {recorded[0].name} is recorded. "
            "Train compact on it, or evaluate free on it with --test."
        )
    return samples


def with_recorded(samples: Samples) -> Samples:
    if samples.is_rendered.all():
        raise GazelineError("This preset needs recorded eyes. On rendered eyes alone, train free.")
    return samples


def recorded_only(samples: Samples) -> Samples:
    return with_recorded(samples).recorded()


def teacher(steps: int, rendered_share: float) -> Preset:
    return Preset(
        "one_eye",
        lambda recipe: compact(recipe.colour, recipe.head_pose, is_large=True),
        partial(GazeAndLids, rendered_share=rendered_share),
        batch=256,
        examples=lambda samples: 256 * steps,
        takes=with_recorded if rendered_share else recorded_only,
    )


PRESETS = {
    "compact": Preset(
        "one_eye",
        lambda recipe: compact(recipe.colour, recipe.head_pose),
        partial(SecondOpinion, rendered_share=0.25),
        batch=128,
        examples=lambda samples: 128 * 3000,
        optimisers=partial(muon_and_adamw, weight_decay=0.1, rate_share=0.2),
        takes=with_recorded,
        teachers=("student",),
        refines_its_teacher=True,
    ),
    "student": Preset(
        "one_eye",
        lambda recipe: compact(recipe.colour, recipe.head_pose),
        partial(Student, rendered_share=0.25),
        batch=512,
        examples=lambda samples: 512 * 18_000,
        optimisers=partial(muon_and_adamw, weight_decay=0.2),
        takes=with_recorded,
        teachers=("teacher-real", "teacher-quarter", "teacher-half"),
    ),
    "free": Preset(
        "one_eye",
        lambda recipe: compact(recipe.colour, recipe.head_pose),
        partial(GazeAndLids, rendered_share=1),
        batch=128,
        examples=lambda samples: 128 * 8000,
        takes=rendered_only,
    ),
    "own": Preset(
        "one_eye",
        lambda recipe: compact(recipe.colour, recipe.head_pose),
        partial(WithLabelledLids, rendered_share=0.5),
        batch=128,
        examples=lambda samples: 128 * 6000,
        takes=with_recorded,
    ),
    "teacher-real": teacher(steps=3500, rendered_share=0),
    "teacher-quarter": teacher(steps=5000, rendered_share=0.25),
    "teacher-half": teacher(steps=5500, rendered_share=0.5),
    "deanet": Preset(
        "two_eyes",
        lambda recipe: deanet(recipe.inputs, small=False),
        objectives.PaperPairs,
        batch=512,
        examples=lambda samples: 20 * objectives.PAIRS_A_PERSON * len(samples.people),
        optimisers=lambda net: [SGD(net.parameters(), 0.1, momentum=0.9, weight_decay=1e-4)],
        schedule=lambda done: 0.1 ** math.floor(4 * done),
        settled=1,
    ),
    "deanet-small": Preset(
        "two_eyes",
        lambda recipe: deanet(recipe.inputs, small=True),
        VariedPairs,
        batch=128,
        examples=lambda samples: 128 * 4000,
    ),
    "i2dnet": Preset(
        "face",
        lambda recipe: i2dnet.i2dnet(i2dnet.FULL, recipe.concatenate),
        objectives.SquaredError,
        batch=32,
        examples=lambda samples: 25 * int(samples.table["listed"].clip(1).sum()),
        optimisers=lambda net: [Adam(net.parameters(), 1e-3, weight_decay=1e-4)],
        schedule=lambda done: 1.0,
        settled=1,
        validation=0.15,
    ),
    "i2dnet-small": Preset(
        "face",
        lambda recipe: i2dnet.i2dnet(i2dnet.SMALL, recipe.concatenate),
        VariedGaze,
        batch=128,
        examples=lambda samples: 128 * 3000,
    ),
}


def build(recipe: Recipe) -> GazeNetwork:
    torch.manual_seed(recipe.seed)
    return channels_last(PRESETS[recipe.preset].build(recipe))
