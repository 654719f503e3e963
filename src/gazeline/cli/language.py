"""gazeline language"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gazeline.cli.common import ForceOption
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output, read_text, replacing

MAX_MESSAGES_BYTES = 20_000_000


def language(
    code: Annotated[Literal["en", "de", "fr", "es"], Argument(help="The language.")],
    output: Annotated[Path, Option("--output", "-o", help="Such as en.json.gz.")],
    messages: Annotated[Path | None, Option(help="Text with one message on each line.")] = None,
    credit: Annotated[str, Option(help="Who wrote the messages, and their licence.")] = "",
    force: ForceOption = False,
) -> None:
    """Build the language model with which `gazeline talk` decodes and predicts words."""
    from gazeline.talk.language_building import build

    if credit and not messages:
        raise GazelineError("--credit is for --messages.")
    check_output(output, [messages], force)
    lines = read_text(messages, MAX_MESSAGES_BYTES).splitlines() if messages else []
    stored = build(code, lines, credit)
    with replacing(output) as draft:
        draft.write_bytes(stored.to_bytes())
    print(f"Wrote {output}: {len(stored.words) - 1:,} words and {len(stored.triples):,} triples.")
