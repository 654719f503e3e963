"""Reading and writing files so that nothing is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from gazeline.core.errors import GazelineError

T = TypeVar("T")
MAX_SETTINGS_BYTES = 1_000_000


def data_folder() -> Path:
    """Where profiles, settings and logs live: GAZELINE_HOME, or the user's data folder."""
    return Path(os.environ.get("GAZELINE_HOME") or platformdirs.user_data_dir("gazeline", False))


def require_file(path: Path, max_bytes: int | None = None) -> None:
    if not path.is_file():
        raise GazelineError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    size = path.stat().st_size
    if size == 0:
        raise GazelineError(f"{path} is empty.")
    if max_bytes and size > max_bytes:
        raise GazelineError(f"{path} is larger than the limit of {max_bytes // 10**6} MB.")


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    require_file(path, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GazelineError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def read_record(path: Path, kind: type[T]) -> T:
    """A TOML file (JSON, by its suffix), checked against `kind`."""
    decode = msgspec.json.decode if path.suffix == ".json" else msgspec.toml.decode
    try:
        return decode(read_text(path), type=kind)
    except msgspec.DecodeError as error:
        raise GazelineError(f"{path}: {str(error).replace('$.', '')}") from None


def write_json(path: Path, record: object) -> None:
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def check_output(path: Path, inputs: Iterable[Path | None] = (), force: bool = False) -> None:
    """Refuse an output that would destroy something, before any work is done."""
    if not path.parent.is_dir():
        raise GazelineError(f"The folder {path.parent} does not exist.")
    if not path.exists() or path.is_char_device() or path.is_fifo():
        return
    if any(source and source.exists() and path.samefile(source) for source in inputs):
        raise GazelineError(f"{path} is an input, so it cannot also be the output.")
    if path.is_dir():
        raise GazelineError(f"{path} is a folder; name a file.")
    if not force:
        raise GazelineError(f"{path} already exists. Choose another name, or add --force.")


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole. `private` is owner-only."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.draft")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
