"""How a person likes to dwell, click and be shown things: pointer.json in the data folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import asdict, replace

from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, read_record, write_json
from gazeline.tracking.person import Eyes

USUAL_DWELL_S = 0.8
DWELLS_S = (0.5, USUAL_DWELL_S, 1.2, 1.6, 2.2, 3.0)
ON_OFF = {True: "on", False: "off"}
NAMED_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "dwell_s": ("Dwell time", {dwell_s: f"{dwell_s} s" for dwell_s in DWELLS_S}),
    "trigger": ("Click by", {"dwell": "dwell", "blink": "long blink", "switch": "switch"}),
    "fine": ("Fine aim", {"zoom": "zoom", "head": "head turns", "off": "off"}),
    "follow": ("Pointer follows", ON_OFF),
    "smoothing_s": ("Smoothing", {0.2: "light", 0.5: "medium", 1.0: "heavy"}),
    "size": ("Size", {1.0: "normal", 1.3: "large", 1.6: "largest"}),
    "eyes": ("Eyes", {"both": "both", "left": "left", "right": "right"}),
    "tab_side": ("Tab side", {"right": "right", "left": "left"}),
    "sounds": ("Sounds", ON_OFF),
    "learn": ("Learning", ON_OFF),
}
"""Each setting's label, and the names of the values that pages and windows offer."""
TYPED_CHOICES = {name: choices for name, (_, choices) in NAMED_CHOICES.items()} | {
    "switch_key": {key: key for key in (*(f"F{n}" for n in range(1, 13)), "space", "enter")}
}
RANGES = {"dwell_s": "0.3 to 5", "size": "0.7 to 2", "smoothing_s": "0 to 2"}


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    dwell_s: Annotated[float, Meta(ge=0.3, le=5)] = USUAL_DWELL_S
    size: Annotated[float, Meta(ge=0.7, le=2)] = 1.0
    """Of text, rings and the menu's tab."""
    smoothing_s: Annotated[float, Meta(ge=0, le=2)] = 0.5
    eyes: Eyes = "both"
    fine: Literal["zoom", "head", "off"] = "zoom"
    trigger: Literal["dwell", "blink", "switch"] = "dwell"
    switch_key: Annotated[str, Meta(pattern="^(F([1-9]|1[0-2])|space|enter)$")] = "F8"
    follow: bool = True
    learn: bool = True
    sounds: bool = False
    tab_side: Literal["right", "left"] = "right"
    camera: Annotated[int, Meta(ge=0, lt=100)] | None = None
    camera_name: str | None = None
    monitor: str | None = None

    @property
    def chosen_camera(self) -> CameraId | None:
        return CameraId.stored(self.camera, self.camera_name)

    def with_camera(self, camera: CameraId) -> "Settings":
        return replace(self, camera=camera.number, camera_name=camera.name)

    def with_changes(self, assignments: Sequence[str]) -> "Settings":
        """
        >>> changed = Settings().with_changes(["Dwell_s=1,2", "sounds = on"])
        >>> changed.dwell_s, changed.sounds
        (1.2, True)
        """
        changed = self
        for assignment in assignments:
            name, _, text = (part.strip().lower() for part in assignment.partition("="))
            if name not in TYPED_CHOICES:
                names = ", ".join(TYPED_CHOICES)
                raise GazelineError(f"{assignment} is not NAME=VALUE, for one of: {names}.")
            known = {words.lower(): value for value, words in TYPED_CHOICES[name].items()}
            value = known.get(text, text.replace(",", "."))
            try:
                changed = convert(asdict(changed) | {name: value}, Settings, strict=False)
            except ValidationError:
                choices = ", ".join(TYPED_CHOICES[name].values())
                numbers = f"; or a number from {RANGES[name]}" if name in RANGES else ""
                raise GazelineError(
                    f"{name} cannot be {text!r}. Choose {choices}{numbers}."
                ) from None
        return changed

    @property
    def pace(self) -> float:
        """Every wait is so much longer for someone who has chosen a long dwell."""
        return max(self.dwell_s / USUAL_DWELL_S, 1)

    @property
    def reaction_s(self) -> float:
        """How long the eyes may take to get to something new."""
        return 1.0 * self.pace

    @property
    def short_dwell_s(self) -> float:
        """For a look that cannot do anything by itself."""
        return 0.2 * self.pace

    @property
    def glance_s(self) -> float:
        return 0.06 * self.pace

    @staticmethod
    def path() -> Path:
        return data_folder() / "pointer.json"

    @classmethod
    def load(cls) -> "Settings":
        return read_record(cls.path(), cls) if cls.path().exists() else cls()

    def save(self) -> None:
        write_json(self.path(), self)
