"""What a folder of data says about itself, in an optional dataset.json."""

from pathlib import Path

from msgspec import Struct

from gazeline.core.files import read_record
from gazeline.learn.datasets.records import Description

FACTS_FILE = "dataset.json"
MPII_LICENCE = "CC BY-NC-SA 4.0"


class Rendering(Struct, frozen=True):
    seed: int
    looks: int
    """For each person."""
    assets: str
    """A digest of the mesh and the textures."""


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    name: str | None = None
    licence: str | None = None
    rendering: Rendering | None = None


def describe_by_facts(folder: Path) -> Description:
    """For layouts that users also keep their own data in, where the layout proves no licence."""
    path = folder / FACTS_FILE
    facts = read_record(path, Facts) if path.exists() else Facts()
    by_name = MPII_LICENCE if "mpii" in folder.name.lower() else f"as that of {folder.name}"
    return Description(
        name=facts.name or folder.name,
        labels="2018",
        licence=facts.licence or by_name,
        is_rendered=facts.rendering is not None,
    )
