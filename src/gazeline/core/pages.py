"""Self-contained HTML pages. The templates escape all that users wrote."""

from pathlib import Path

import jinja2

from gazeline.core.files import replacing

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"]
"""Okabe and Ito's, which the colour-blind can tell apart."""


def number(value: float | None, digits: int = 1, unit: str = "") -> str:
    return "\N{EN DASH}" if value is None or value != value else f"{value:z.{digits}f}{unit}"


def write_page(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["number"] = number
    with replacing(path) as draft:
        draft.write_text(
            environment.get_template(template).render(values), encoding="utf-8", errors="replace"
        )
