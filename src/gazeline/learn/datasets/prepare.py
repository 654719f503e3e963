"""Recognises a dataset from its folder and prepares it once, in the user's cache."""

import hashlib
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.learn.datasets import (
    eye_arrays,
    face_arrays,
    gazehub,
    mpiifacegaze,
    mpiigaze,
    rt_gene,
    ut_multiview,
)
from gazeline.learn.datasets.reading import Options
from gazeline.learn.datasets.records import Description, open_store, write_store

READERS = (mpiigaze, mpiifacegaze, ut_multiview, rt_gene, gazehub, face_arrays, eye_arrays)
STORE_VERSION = 5


@dataclass(frozen=True)
class Dataset:
    description: Description
    rows: Array

    @property
    def has_only_faces(self) -> bool:
        return self.rows["eyes"].size == 0


def fingerprint(folder: Path, options: Options) -> str:
    """Changes whenever a file does, or the evaluation list that may lie outside the folder."""
    digest = hashlib.sha256(repr((STORE_VERSION, folder, options)).encode())
    lists = [
        folder.parent / "MPIIGaze/Evaluation Subset",
        folder.parent.parent / "Evaluation Subset",
    ]
    for top in (folder, *lists):
        for parent, _, names in sorted(os.walk(top, followlinks=True)):
            for name in sorted(names):
                status = Path(parent, name).stat()
                digest.update(repr((parent, name, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:20]


def prepare(folder: Path, options: Options) -> Dataset:
    folder = folder.resolve()
    if not folder.is_dir():
        raise GazelineError(f"{folder} is not a folder.")
    reader = next((reader for reader in READERS if reader.describe(folder)), None)
    if reader is None:
        raise GazelineError(
            f"{folder} is not laid out like MPIIGaze (Data/Original or Data/Normalized), "
            "MPIIFaceGaze (pNN/pNN.txt), UT-Multiview (sNN/test), RT-GENE (sNNN_glasses), "
            "GazeHub (Label/*.label) or mpiigaze-eyes (*.npz)."
        )
    cache = Path(os.environ.get("GAZELINE_CACHE") or platformdirs.user_cache_dir("gazeline"))
    store = cache / f"{folder.name}-{fingerprint(folder, options)}"
    if not store.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, "store")
            draft.mkdir(mode=0o700)
            write_store(draft, reader.read(folder, options))
            with suppress(OSError):  # another process of the same run may have finished first
                draft.rename(store)
    return Dataset(reader.describe(folder), open_store(store))
