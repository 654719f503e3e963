"""The page's figures, as numbers that its template sets in SVG, so names stay text."""

import base64
import math
from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.analysis.measures import END, START, X
from gazeline.analysis.pooling import HEAT_BINS, Group
from gazeline.core.arrays import Array, Image
from gazeline.core.picture import Picture

WIDTH_PX = 900
BLANK_BGR = (247, 245, 243)
MOST_FIXATIONS, MOST_POINTS = 150, 120


@dataclass(frozen=True, kw_only=True)
class Map:
    """Places are in pixels of its pictures."""

    size_px: tuple[int, int]
    heat: str
    plain: str | None
    """The stimulus alone, where there is a scan path."""
    outside: float
    boxes: list[tuple[str, list[float]]]
    scan_path: list[list[float]]
    """Rows of x, y and a radius."""


def as_address(image: Image) -> str:
    content = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"


def with_heat(image: Image, heat_s: Array) -> Image:
    height, width = image.shape[:2]
    sigma = HEAT_BINS / 45
    heat = cv2.GaussianBlur(heat_s, (0, 0), sigmaX=sigma, sigmaY=sigma * width / height)
    heat = cv2.resize(heat / (heat.max() or 1), (width, height))
    colours = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_TURBO)
    cover = (4 * heat).clip(0, 0.75)
    return cv2.blendLinear(colours, image, cover, 1 - cover)


def map_of(group: Group, stimulus: Picture | None, with_scan_path: bool) -> Map:
    low, high = group.corners
    scale = WIDTH_PX / (high - low).max()
    width, height = ((high - low) * scale).round().clip(1).astype(int).tolist()
    image: Image = np.full((height, width, 3), BLANK_BGR, np.uint8)
    if stimulus:
        image = cv2.resize(
            stimulus.whole(2 * WIDTH_PX), (width, height), None, 0, 0, cv2.INTER_AREA
        )
    fixations = group.scan_path[: MOST_FIXATIONS if with_scan_path else 0]
    radii = (9 + 14 * np.sqrt(fixations[:, END] - fixations[:, START])).clip(max=35)
    boxes = {(area.name, tuple(area.box_px(group.screen_px) * scale)) for area in group.boxes}
    return Map(
        size_px=(width, height),
        heat=as_address(with_heat(image, group.heat_s)),
        plain=as_address(image) if len(fixations) else None,
        outside=max(0.0, 1 - float(group.heat_s.sum()) / group.valid_s),
        boxes=[(name, np.round(box, 1).tolist()) for name, box in sorted(boxes)],
        scan_path=np.c_[(fixations[:, X:] - low) * scale, radii].round(1).tolist(),
    )


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    lines: dict[str, list[tuple[float, float]]]
    """For each area: shares of the time axis, and of the gaze."""


def time_ticks_s(length_s: float) -> list[float]:
    unit_s = 10 ** math.floor(math.log10(length_s / 3))
    step_s = next(n * unit_s for n in (1, 2, 5, 10) if length_s / (n * unit_s) <= 7)
    return (step_s * np.arange(math.floor(length_s / step_s + 1e-9) + 1)).round(6).tolist()


def chart_of(title: str, course: dict[str, Array], bin_count: int) -> Chart:
    """Long trials are drawn with several bins to a point."""
    step, lines = math.ceil(bin_count / MOST_POINTS), {}
    for name, sums in course.items():
        starts = np.arange(0, sums.shape[1], step)
        dwell_s, valid_s = np.add.reduceat(sums, starts, axis=1)
        places, is_known = ((starts + step / 2) / bin_count).clip(max=1), valid_s > 0
        lines[name] = list(
            zip(places[is_known], dwell_s[is_known] / valid_s[is_known], strict=True)
        )
    return Chart(title=title, lines=lines)
