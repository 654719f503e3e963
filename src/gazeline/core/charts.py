"""Matplotlib's figures, for the pages of the study and of an evaluation."""

import base64
import io
import warnings

from matplotlib import rc_context
from matplotlib.figure import Figure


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
