"""How a person likes to dwell, click and be shown things: pointer.json in the data folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import asdict, replace

from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, read_record, write_json
from gazeline.tracking.person import Eyes

USUAL_DWELL_S = 0.8
DWELLS_S = (0.5, USUAL_DWELL_S, 1.2, 1.6, 2.2, 3.0)
CHANGEABLE = (
    *("dwell_s", "size", "smoothing_s", "eyes", "fine", "trigger", "switch_key"),
    *("follow", "learn", "sounds", "tab_side"),
)
WORDS = {"on": True, "yes": True, "off": False, "no": False}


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
        values = asdict(self)
        for assignment in assignments:
            name, _, text = (part.strip().lower() for part in assignment.partition("="))
            if name not in CHANGEABLE or not text:
                raise GazelineError(
                    f"{assignment} is not NAME=VALUE, for one of: {', '.join(CHANGEABLE)}."
                )
            is_function_key = name == "switch_key" and text.startswith("f")
            values[name] = (
                text.upper() if is_function_key else WORDS.get(text, text.replace(",", "."))
            )
            if name == "fine":  # where off is a choice's name
                values[name] = text
        try:
            return convert(values, Settings, strict=False)
        except ValidationError as error:
            raise GazelineError(str(error).replace("$.", "")) from None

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
