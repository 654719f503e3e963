"""What a model.zip says about itself; docs/formats.md describes the graphs beside it."""

from typing import Literal

from msgspec import Struct

from gazeline.geometry.normalise import EYE, PatchShape

FORMAT_VERSION = 1

Labels = Literal["2018", "2014", "head"]
"""Rotated only (Zhang 2018), also scaled (Sugano 2014), or relative to the head (RT-GENE)."""

Form = Literal["one_eye", "two_eyes", "face"]
"""What the encoder sees. Its gaze starts at that eye, the left eye or the face's centre."""


class Inputs(Struct, frozen=True, forbid_unknown_fields=True):
    """How the encoder's inputs are prepared. A step that is not known here is refused."""

    form: Form
    eye: PatchShape = EYE
    face: PatchShape | None = None
    colour: bool = False
    head_pose: bool = True
    contrast: Literal["equalised", "as_cut"] = "equalised"

    @property
    def names(self) -> list[str]:
        """The encoder's inputs, in order."""
        patches = {"one_eye": ["eye"], "two_eyes": ["left", "right"]}
        return patches.get(self.form, ["left", "right", "face"]) + ["head"] * self.head_pose


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int
    preset: str
    inputs: Inputs
    labels: Labels
    training_data: list[str]
    training_people: list[str]
    licence: str
    steps: int
    validation_error_deg: float
    may_lack_face: bool = False
    """It was trained to answer from the eyes alone too, given one flat grey for the face."""
    mean_gaze_rad: tuple[float, float] = (0, 0)
    stretch: tuple[float, float] = (1, 1)
    """The tracker scales answers by this about the mean gaze. Only models of 0.1.0 set these."""
