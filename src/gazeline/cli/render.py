"""gazeline render"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.common import ThreadsOption, progress_bar, say


def render(
    assets: Annotated[Path, Argument(help="The eye model's folder, or the head model's.")],
    data: Annotated[
        Path, Option("--output", "-o", help="The folder to fill; a stopped run in it goes on.")
    ],
    people: Annotated[int, Option(min=1, max=100_000)] = 2500,
    looks: Annotated[
        int | None, Option(min=1, max=10_000, help="For each person: 40 of eyes, or 5 faces.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=999_999)] = 0,
    threads: ThreadsOption = None,
) -> None:
    """Render labelled eyes, or faces, of made-up people, to train on."""
    from gazeline.learn.rendering.dataset import kind_of, render_people

    kind = kind_of(assets)
    looks = looks or kind.looks
    with progress_bar("Rendering people") as advance:
        render_people(assets, data, people, looks, seed, threads, advance)
    count = kind.pictures_a_look * looks * len(list(data.glob("*.npz")))
    say(f"{data} holds {count:,} {kind.name}. Give it to `gazeline train`.")
