"""Options and console habits that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

SetupOption = Annotated[
    Path | None, Option("--setup", help="A setup.toml that describes the screen and the camera.")
]
ProfileOption = Annotated[
    list[str] | None,
    Option(
        "--profile",
        metavar="FILE",
        help="A profile's file or name. Live, the saved one by default; 'none' for none.",
    ),
]
PeopleOption = Annotated[
    Literal["user", "all"],
    Option("--people", help="With all, every face in view; --profile may then repeat."),
]
ModelOption = Annotated[
    str | None, Option("--model", metavar="FILE", help="A model.zip, or a shipped model's name.")
]
MirroredOption = Annotated[
    bool | None,
    Option(
        "--mirrored/--not-mirrored",
        help="Whether the source shows a mirror image. By default, as in the profile.",
    ),
]
RotateOption = Annotated[
    int | None,
    Option(
        "--rotate",
        metavar="90|180|270",
        help="Turn the picture clockwise, for a camera that is. By default, as in the profile.",
    ),
]
SceneOption = Annotated[
    Path | None, Option("--scene", help="A scene file: report the object looked at.")
]
ThreadsOption = Annotated[
    int | None,
    Option("--threads", min=1, max=256, help="How many cores a file or a training may use."),
]
ChooseOption = Annotated[bool, Option("--choose", help="Choose the camera and the monitor again.")]
ForceOption = Annotated[bool, Option("--force", help="Replace an output that exists.")]
SourceOption = Annotated[
    str | None,
    Option("--source", help="A camera's number or name, or a video to play at its own pace."),
]


def say(message: str) -> None:
    """For the person, on standard error; standard output is for data."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str, shown: bool = True) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with how much is done, of how much. It draws only on a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
