"""Reading and writing files so that nothing is lost."""

import os
import re
import shutil
import tempfile
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from gazeline.core.errors import GazelineError

T = TypeVar("T")
MAX_SETTINGS_BYTES = 1_000_000
NOT_IN_NAMES = re.compile(r'[/\\:*?"<>|\x00-\x1f]')
ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, tokenize.TokenError, SyntaxError),
    *(LookupError, TypeError, ValueError),
)
"""What reading a damaged zip file, and the arrays or JSON in it, can raise."""


def data_folder() -> Path:
    """Where profiles, settings and logs live: GAZELINE_HOME, or the user's data folder."""
    return Path(os.environ.get("GAZELINE_HOME") or platformdirs.user_data_dir("gazeline", False))


def require_file(path: Path, max_bytes: int | None = None) -> None:
    if not path.exists() and re.match(r"\w{2,}:[/\\]", str(path)):
        raise GazelineError("That is a URL, and Gazeline opens no connection. Save it as a file.")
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


def read_record(path: Path, kind: type[T], max_bytes: int = MAX_SETTINGS_BYTES) -> T:
    """A TOML file (JSON, by its suffix), checked against `kind`."""
    decode = msgspec.json.decode if path.suffix == ".json" else msgspec.toml.decode
    try:
        return decode(read_text(path, max_bytes), type=kind)
    except msgspec.DecodeError as error:
        raise GazelineError(f"{path}: {str(error).replace('$.', '')}") from None


def write_json(path: Path, record: object, private: bool = False) -> None:
    with replacing(path, private) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def check_file_name(name: str) -> None:
    """For a name that a file will be given, on any system."""
    if not name or name.startswith(".") or len(name) > 64 or NOT_IN_NAMES.search(name):
        raise GazelineError(
            f"{name!r} cannot name a file. Use up to 64 characters, no dot at the start, and none "
            'of / \\ : * ? " < > |.'
        )


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def beside(path: Path, ending: str) -> Path:
    """NAME.csv has NAME.ending. Any other file has one that no NAME.csv can share."""
    if path.suffix == ".csv":
        return path.with_suffix(f".{ending}")
    return path.with_name(f"{path.name}-{ending}")


def found_beside(path: Path, ending: str) -> Path | None:
    """Its own or, for a copy saved as NAME.tsv, the one of NAME.csv."""
    candidates = beside(path, ending), path.with_suffix(f".{ending}")
    return next((candidate for candidate in candidates if candidate.exists()), None)


@contextmanager
def naming(name: str | Path) -> Iterator[None]:
    """A failed write, as on a full disk, does not say by itself which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, error.filename or str(name)) from None


def check_output(path: Path, inputs: Iterable[Path | None] = (), force: bool = False) -> None:
    """Refuse an output that would destroy something, before any work is done."""
    if not path.parent.is_dir():
        raise GazelineError(f"The folder {path.parent} does not exist.")
    if not path.exists() or is_stream(path):
        return
    if any(source and source.exists() and path.samefile(source) for source in inputs):
        raise GazelineError(f"{path} is an input, so it cannot also be the output.")
    if not path.is_file():
        raise GazelineError(f"{path} is {'a folder' if path.is_dir() else 'no file'}; name a file.")
    if not force:
        raise GazelineError(f"{path} already exists. Choose another name, or add --force.")


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole. `private` is owner-only."""
    if is_stream(path):
        with naming(path), tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch, "draft")
            with Path(scratch, "draft").open("rb") as whole, path.open("wb") as stream:
                shutil.copyfileobj(whole, stream)
        return
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise GazelineError(f"{path} is not a file, so it cannot be replaced by one.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.draft")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if path.exists() and not private:
            shutil.copymode(path, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path) if error.filename in (None, str(draft)) else error.filename
        raise
    finally:
        draft.unlink(missing_ok=True)
