"""One HTML page about a recording."""

from pathlib import Path
from statistics import median

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazeline.analysis.measures import Area, data_quality, time_in_areas
from gazeline.core import pages
from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture, same_shape
from gazeline.recording.provenance import Provenance
from gazeline.recording.recorded import Recording
from gazeline.signals.trust import left_out_text

MOST_FIXATIONS = 150
BINS_ACROSS = 240


class Canvas:
    """The screen with its stimulus or, when there are no screen points, a field of angles."""

    def __init__(
        self,
        recording: Recording,
        size_px: tuple[int, int] | None,
        stimulus: Image | None,
        areas: list[Area],
    ) -> None:
        self._stimulus, self._areas, self.on_screen = stimulus, areas, size_px is not None
        self.points = recording.screen_px if size_px else recording.gaze_deg[:, ::-1] * (1, -1)
        self.low: Array = np.array((0, 0) if size_px else (-45, -35))
        self.high: Array = np.array(size_px or (45, 35))
        self.extent = self.low[0], self.high[0], self.high[1], self.low[1]

    def draw(self) -> tuple[Figure, Axes]:
        width, height = self.high - self.low
        drawing = pages.figure(9, min(9 * height / width, 9) + 0.4)
        axes = drawing.add_subplot(facecolor="#f3f5f7", aspect="equal")
        if self._stimulus is not None:
            axes.imshow(self._stimulus[..., ::-1], extent=self.extent)
        for area in self._areas:
            box = Rectangle(
                (area.x_px, area.y_px),
                area.width_px,
                area.height_px,
                fill=False,
                color=pages.COLOURS[2],
                zorder=3,
            )
            axes.add_patch(box)
            axes.annotate(
                pages.literal(area.name),
                (area.x_px, area.y_px),
                (3, -3),
                textcoords="offset points",
                va="top",
                color="white",
                backgroundcolor=pages.COLOURS[2],
                fontsize=8,
            )
        labels = (
            ("x (px)", "y (px)") if self.on_screen else ("to the person's right (°)", "down (°)")
        )
        axes.set(
            xlim=self.extent[:2],
            ylim=self.extent[2:],
            xlabel=labels[0],
            ylabel=labels[1],
            autoscale_on=False,
        )
        return drawing, axes


def heat_map(canvas: Canvas) -> Figure | None:
    points = canvas.points[np.isfinite(canvas.points[:, 0])]
    if not len(points):
        return None
    size = canvas.high - canvas.low
    bins = np.maximum(1, BINS_ACROSS * size / size.max()).astype(int)
    counts = np.histogram2d(points[:, 0], points[:, 1], bins, np.c_[canvas.low, canvas.high])[0].T
    heat: Array = cv2.GaussianBlur(counts, (0, 0), BINS_ACROSS / 45)
    heat /= heat.max() or 1
    drawing, axes = canvas.draw()
    axes.imshow(
        heat,
        "turbo",
        extent=canvas.extent,
        alpha=(4 * heat).clip(0, 0.75),
        interpolation="bilinear",
        zorder=2,
    )
    if outside := 1 - counts.sum() / len(points):
        axes.set_title(f"{outside:.0%} of the gaze fell outside", fontsize=10, loc="right")
    return drawing


def scan_path(canvas: Canvas, recording: Recording) -> Figure | None:
    fixations = recording.of_kind("fixation")[:MOST_FIXATIONS]
    if not fixations:
        return None
    spans = [
        np.searchsorted(recording.times_s, (event.start_s, event.end_s)) for event in fixations
    ]
    x, y = np.array(
        [
            np.ma.masked_invalid(canvas.points[start : end + 1]).mean(axis=0).filled(np.nan)
            for start, end in spans
        ]
    ).T
    drawing, axes = canvas.draw()
    axes.plot(x, y, color=pages.COLOURS[0], linewidth=1)
    sizes = [min(120 + 500 * event.duration_s, 2500) for event in fixations]
    axes.scatter(x, y, sizes, pages.COLOURS[1], alpha=0.75, edgecolors=pages.COLOURS[0], zorder=4)
    for number, place in enumerate(zip(x, y, strict=True), 1):
        axes.annotate(str(number), place, ha="center", va="center", fontsize=8, zorder=5)
    return drawing


def write_report(
    path: Path,
    name: str,
    recording: Recording,
    known: Provenance,
    stimulus: Picture | None,
    areas: list[Area],
) -> None:
    has_gaze = bool(np.isfinite(recording.gaze_deg).any())
    if (stimulus or areas) and has_gaze and not recording.has_points:
        raise GazelineError(
            "A stimulus or areas need screen points. Track again with --setup or --profile."
        )
    size_px = None
    if recording.has_points:
        size_px = known.setup.screen.size_px or (stimulus.size_px if stimulus else None)
        if size_px is None:  # the screen is unknown, so show where the points are
            width, height = np.nanpercentile(recording.screen_px, 99, axis=0).clip(100) * 1.1
            size_px = int(width), int(height)
    if stimulus and size_px and not same_shape(stimulus.size_px, size_px, within=0.05):
        raise GazelineError(
            "The stimulus is {}x{}, another shape than the screen's {}x{}, so the gaze would "
            "land on the wrong content. Give a picture of the whole screen.".format(
                *stimulus.size_px, *size_px
            )
        )
    canvas = Canvas(recording, size_px, stimulus.whole(1600) if stimulus else None, areas)
    movements = [
        (kind, len(events), median(event.duration_s for event in events))
        for kind in ("fixation", "saccade", "blink", "closure")
        if (events := recording.of_kind(kind))
    ]
    pages.write_page(
        path,
        "recording.html",
        name=name,
        known=known,
        quality=data_quality(recording),
        on_screen=canvas.on_screen,
        heat_map=heat_map(canvas),
        scan_path=scan_path(canvas, recording),
        most_fixations=MOST_FIXATIONS,
        areas=time_in_areas(recording, areas),
        movements=movements,
        markers=recording.markers,
        left_out=left_out_text(recording.doubts),
    )
