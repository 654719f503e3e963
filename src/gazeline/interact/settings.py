"""How a person likes to dwell, click and be shown things: pointer.json in the data folder."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from gazeline.core.files import data_folder, read_record, write_json
from gazeline.tracking.person import Eyes


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    dwell_s: Annotated[float, Meta(ge=0.3, le=5)] = 0.8
    size: Annotated[float, Meta(ge=0.7, le=2)] = 1.0
    """Of text, rings and the menu's tab."""
    smoothing_s: Annotated[float, Meta(ge=0, le=2)] = 0.5
    eyes: Eyes = "both"
    fine: Literal["zoom", "head", "off"] = "zoom"
    trigger: Literal["dwell", "blink", "switch"] = "dwell"
    switch_key: Annotated[str, Meta(pattern="^(F([1-9]|1[0-2])|space|enter)$")] = "F8"
    learn: bool = True
    sounds: bool = False
    tab_side: Literal["right", "left"] = "right"
    camera: Annotated[int, Meta(ge=0, lt=100)] | None = None
    monitor: str | None = None

    @staticmethod
    def path() -> Path:
        return data_folder() / "pointer.json"

    @classmethod
    def load(cls) -> "Settings":
        return read_record(cls.path(), cls) if cls.path().exists() else cls()

    def save(self) -> None:
        write_json(self.path(), self)
