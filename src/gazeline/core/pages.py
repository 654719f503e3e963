"""Self-contained HTML pages. The templates escape all that users wrote."""

import base64
import io
import warnings
from pathlib import Path

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure

from gazeline.core.files import replacing

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"]
"""Okabe and Ito's, which the colour-blind can tell apart."""


def figure(width_in: float = 9, height_in: float = 3.6) -> Figure:
    return Figure((width_in, height_in), layout="constrained")


def literal(text: str) -> str:
    """So that Matplotlib draws a user's text as it is, not as a formula or a hidden label."""
    return text.replace("$", r"\$") if not text.startswith("_") else " " + text.replace("$", r"\$")


def saved(drawing: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    drawing.savefig(file, format=kind, dpi=110)
    return file.getvalue()


def embedded(drawing: Figure) -> str:
    for axes in drawing.axes:
        if not axes.images:
            axes.spines[["top", "right"]].set_visible(False)
    with warnings.catch_warnings(record=True, action="always") as caught:
        content, kind = saved(drawing, "png"), "png"
        if any("missing from" in str(warning.message) for warning in caught):
            with rc_context({"svg.fonttype": "none"}):  # the browser has fonts for every script
                content, kind = saved(drawing, "svg"), "svg+xml"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def number(value: float | None, digits: int = 1, unit: str = "") -> str:
    return "\N{EN DASH}" if value is None or value != value else f"{value:z.{digits}f}{unit}"


def write_page(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"embedded": embedded, "number": number}
    with replacing(path) as draft:
        draft.write_text(environment.get_template(template).render(values), encoding="utf-8")
