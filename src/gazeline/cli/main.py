"""The `gazeline` command, and the one place where errors become messages."""

import io
import logging
import signal
import sys
from typing import Annotated

import cv2
import typer

from gazeline.cli import (
    analyse,
    calibrate,
    collect,
    demo,
    doctor,
    evaluate,
    export,
    language,
    point,
    profile,
    render,
    serve,
    setup,
    study,
    talk,
    track,
    train,
)
from gazeline.cli.common import say
from gazeline.core.errors import GazelineError

EXTRAS = {
    "app": ["scipy", "PySide6", "Xlib", "jeepney", "pynput", "sklearn", "miniaudio", "pyttsx3"],
    "lab": ["matplotlib", "pylsl", "statsmodels", "pandas", "pymovements", "dask", "distributed"],
    "train": [
        "torch",
        "onnx",
        "safetensors",
        "huggingface_hub",
        "numba",
        "threadpoolctl",
        "wordfreq",
    ],
}

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    doctor.doctor,
    track.track,
    calibrate.calibrate,
    calibrate.validate,
    point.point,
    talk.talk,
    serve.serve,
    analyse.analyse,
    analyse.report,
    analyse.replay,
    export.export,
    collect.collect,
    render.render,
    train.train,
    language.language,
    evaluate.evaluate,
):
    app.command()(command)
app.add_typer(profile.app, name="profile")
app.add_typer(setup.app, name="setup")
app.add_typer(study.app, name="study")


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gazeline {version('gazeline')}")
        raise typer.Exit


@app.callback()
def gazeline(
    version: Annotated[bool, typer.Option("--version", callback=show_version)] = False,
) -> None:
    """Turn an ordinary camera into an eye tracker and a hands-free pointer."""


class ToStandardError(logging.Handler):
    """Looks the stream up each time, since a progress bar swaps it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # rows and names are UTF-8 in any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("gazeline")
    log.handlers, log.propagate = [ToStandardError()], False
    log.setLevel(logging.INFO)
    # So that files are finished and buttons released, unless nohup has said to go on.
    for name in ("SIGTERM", "SIGHUP"):
        stop = getattr(signal, name, None)
        if stop and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        app(prog_name="gazeline")
    except GazelineError as error:
        sys.exit(f"gazeline: {error}")
    except (MemoryError, cv2.error) as error:
        if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
            raise
        sys.exit("gazeline: Memory ran out.")
    except ModuleNotFoundError as error:
        package = (error.name or "").split(".")[0]
        extra = next((name for name, packages in EXTRAS.items() if package in packages), None)
        if extra is None:
            raise
        sys.exit(
            f'gazeline: This needs the {extra} extra. In the checkout: pip install ".[{extra}]"'
        )
    except OSError as error:
        sys.exit(f"gazeline: {error.filename or 'Error'}: {error.strerror or error}.")
