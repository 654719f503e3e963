"""gazeline render"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.common import ThreadsOption, progress_bar, say


def render(
    assets: Annotated[Path, Argument(help="The eye model's folder: its mesh and textures.")],
    data: Annotated[
        Path, Option("--output", "-o", help="The folder to fill; a stopped run in it goes on.")
    ],
    people: Annotated[int, Option(min=1, max=100_000)] = 2500,
    looks: Annotated[int, Option(min=1, max=10_000, help="For each person.")] = 40,
    seed: Annotated[int, Option(min=0, max=999_999)] = 0,
    threads: ThreadsOption = None,
) -> None:
    """Render labelled eyes of made-up people, to train on."""
    from gazeline.learn.rendering.dataset import render_people

    with progress_bar("Rendering people") as advance:
        render_people(assets, data, people, looks, seed, threads, advance)
    count = 2 * looks * len(list(data.glob("*.npz")))
    say(f"{data} holds {count:,} rendered eyes. Give it to `gazeline train`.")
