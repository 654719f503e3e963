"""Paints a View, in the tracker's screen pixels."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPixmap, QRegion

from gazeline.app.icons import icon
from gazeline.app.theme import (
    ACCENT,
    ALARM,
    BACKDROP,
    EDGE,
    FILLING,
    INK,
    MARKER,
    PANEL,
    SOFT_INK,
    TONES,
)
from gazeline.core.arrays import Image
from gazeline.core.picture import Size
from gazeline.core.points import Point
from gazeline.interact.view import (
    Backdrop,
    Banner,
    Box,
    Button,
    Caption,
    Filling,
    Marker,
    Miss,
    Preview,
    Ring,
    Tab,
    Target,
    Text,
    Thing,
    Title,
    View,
    Zoom,
)

CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
RING, TARGET = 3.0, 2.6


def rect(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)


def shrinking(pixels: int) -> Iterator[int]:
    while pixels > 6:
        yield pixels
        pixels = int(0.92 * pixels)


def label_size(button: Button, is_large: bool) -> float:
    if button.icon or button.detail:
        return 3.8 if is_large else 2.8
    return 10 if len(button.label) == 1 and is_large else 5.6


def see_through(colour: str, opacity: float = 0.85) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    return shade


def as_qimage(bgr: Image) -> QImage:
    bgr = np.ascontiguousarray(bgr)
    return QImage(
        bgr.data, bgr.shape[1], bgr.shape[0], bgr.strides[0], QImage.Format.Format_BGR888
    ).copy()


class Drawing:
    def __init__(self, size_px: Size, size: float) -> None:
        self.whole = QRectF(0, 0, *size_px)
        self.unit = size * min(size_px) / 100

    def banner_area(self, text: str) -> QRectF:
        width = min(0.8 * self.whole.width(), self.unit * (6 + 1.75 * len(text)))
        lines = 1 + int(self.unit * 1.75 * len(text) / width)
        return QRectF((self.whole.width() - width) / 2, 0, width, self.unit * (2.4 + 3.9 * lines))

    def covered(self, view: View) -> QRegion:
        """What a view hides of the desktop. Without a compositor, the rest must be cut away."""
        region = QRegion()
        for thing in view.things:
            match thing:
                case Backdrop() | Zoom() | Filling():
                    return QRegion(self.whole.toAlignedRect())
                case Banner(text):
                    region += QRegion(self.banner_area(text).toAlignedRect())
                case Button(box=box) | Tab(box=box):
                    region += QRegion(rect(box).toAlignedRect())
                case Target(point):
                    region += self._disc(point, TARGET + 0.9)
                    if thing.caption:
                        region += QRegion(self._words_under(thing).toAlignedRect())
                case Marker(point):
                    region += self._disc(point, 1.4)
                case Ring(point):
                    region += self._disc(point, RING + 0.6) - self._disc(point, RING - 0.6)
        return region

    def _around(self, point: Point, radius: float) -> QRectF:
        reach = radius * self.unit
        return QRectF(point[0] - reach, point[1] - reach, 2 * reach, 2 * reach)

    def _disc(self, point: Point, radius: float) -> QRegion:
        return QRegion(self._around(point, radius).toRect(), QRegion.RegionType.Ellipse)

    def paint(self, painter: QPainter, view: View, desktop: QPixmap | None) -> None:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for thing in view.things:
            self._paint_one(painter, thing, view, desktop)

    def _paint_one(
        self, painter: QPainter, thing: Thing, view: View, desktop: QPixmap | None
    ) -> None:
        match thing:
            case Backdrop(is_alarm):
                painter.fillRect(self.whole, QColor(ALARM if is_alarm else BACKDROP))
            case Zoom():
                self._zoom(painter, thing, desktop)
            case Filling(image):
                painter.drawImage(self.whole, as_qimage(image))
            case Preview(image, is_in_corner):
                self._preview(painter, image, small=is_in_corner)
            case Button():
                self._button(painter, thing)
            case Title() | Text():
                self._words(painter, thing, view)
            case Banner(text):
                area = self.banner_area(text)
                painter.fillRect(area, see_through(ACCENT))
                inner = area.adjusted(self.unit, 0, -self.unit, 0)
                self._text(painter, inner, text, 2.8, PANEL, bold=True)
            case Miss(target, gaze):
                painter.setPen(QPen(QColor(ACCENT), 0.3 * self.unit))
                painter.drawLine(QPointF(*target), QPointF(*gaze))
                self._circle(painter, target, 1.5, INK, 0.3)
                self._dot(painter, gaze, 0.9, ACCENT)
            case Target():
                self._target(painter, thing)
            case Tab():
                self._tab(painter, thing)
            case Caption():
                self._caption(painter, thing)
            case Ring(point):
                self._circle(painter, point, RING, PANEL, 1.3)
                self._progress(painter, thing, RING)
            case Marker(point):
                self._dot(painter, point, 1.4, INK)
                self._dot(painter, point, 1.1, MARKER)

    def _words(self, painter: QPainter, words: Title | Text, view: View) -> None:
        """They make way for whatever else is in the view."""
        has_buttons = view.find(Button) is not None
        if view.find(Preview) or view.find(Miss) or view.find(Target):
            title_top, text_top = 0.03, 0.84
        else:
            title_top, text_top = (0.12, 0.27) if has_buttons else (0.36, 0.5)
        width, height = self.whole.width(), self.whole.height()
        if isinstance(words, Title):
            area = QRectF(0.05 * width, title_top * height, 0.9 * width, 0.14 * height)
            self._text(painter, area, words.text, 5.6, INK, bold=True)
        else:
            room, size = (0.24, 4.2) if has_buttons else (0.14, 3.6)
            area = QRectF(0.1 * width, text_top * height, 0.8 * width, room * height)
            self._text(painter, area, words.text, size, SOFT_INK)

    def _text(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        size: float,
        colour: str,
        bold: bool = False,
    ) -> None:
        font = QFont(painter.font())
        font.setBold(bold)
        for pixels in shrinking(round(size * self.unit)):  # the largest that fits
            font.setPixelSize(pixels)
            painter.setFont(font)
            needed = painter.boundingRect(area, CENTRED, text)
            if needed.width() <= area.width() and needed.height() <= area.height():
                break
        painter.setPen(QColor(colour))
        painter.drawText(area, CENTRED, text)

    def _dot(self, painter: QPainter, point: Point, radius: float, colour: str | QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(self._around(point, radius))

    def _circle(
        self,
        painter: QPainter,
        point: Point,
        radius: float,
        colour: str,
        stroke: float,
        share: float = 1,
    ) -> None:
        painter.setPen(QPen(QColor(colour), stroke * self.unit))
        painter.drawArc(self._around(point, radius), 90 * 16, -round(360 * 16 * min(share, 1)))

    def _progress(self, painter: QPainter, spot: Target | Ring, radius: float) -> None:
        self._circle(painter, spot.point, radius, EDGE, 0.3)
        if spot.progress:
            self._circle(painter, spot.point, radius, ACCENT, 0.8, spot.progress)

    def _button(self, painter: QPainter, button: Button) -> None:
        is_large = min(button.box.width, button.box.height) > self.whole.height() / 5.5
        is_lit = button.is_lit or button.progress > 0
        gap = self.unit * (0.7 if is_large else 0.15)
        area = rect(button.box).adjusted(gap, gap, -gap, -gap)
        painter.setPen(
            QPen(QColor(ACCENT if is_lit else EDGE), self.unit * (0.5 if is_lit else 0.2))
        )
        painter.setBrush(see_through(TONES[button.tone], 1 if is_large else 0.85))
        painter.drawRoundedRect(area, 2 * gap, 2 * gap)
        self._filling(painter, area, button.progress, 2 * gap)
        inner = area.adjusted(0.6 * self.unit, 0.6 * self.unit, -0.6 * self.unit, -0.6 * self.unit)
        picture, middle = icon(button.icon, INK), inner.center()
        if picture:
            side = min(
                9 * self.unit, 0.6 * inner.width(), (0.42 if button.label else 0.9) * inner.height()
            )
            top = middle.y() - side * (0.9 if button.label else 0.5)
            picture.render(painter, QRectF(middle.x() - side / 2, top, side, side))
            inner.setTop(top + side)
            inner.setHeight(min(inner.height(), 11 * self.unit))
        elif button.detail:
            lower = QRectF(
                inner.left(), middle.y(), inner.width(), min(inner.height() / 2, 10 * self.unit)
            )
            self._text(painter, lower, button.detail, 3.6, ACCENT)
            inner = lower.translated(0, -lower.height())
        self._text(painter, inner, button.label, label_size(button, is_large), INK, True)

    def _preview(self, painter: QPainter, bgr: Image, small: bool) -> None:
        scale = min(
            0.62 * self.whole.height() / bgr.shape[0], 0.8 * self.whole.width() / bgr.shape[1]
        )
        area = QRectF(0, 0, scale * bgr.shape[1], scale * bgr.shape[0])
        area.moveCenter(self.whole.center())
        if small:
            area.setSize(area.size() * 0.25)
            area.moveBottomRight(self.whole.bottomRight())
        painter.drawImage(area, as_qimage(bgr))
        painter.setPen(QPen(QColor(EDGE), 0.3 * self.unit))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)

    def _zoom(self, painter: QPainter, zoom: Zoom, desktop: QPixmap | None) -> None:
        """Beyond the desktop's edge, the desktop itself shows through, dimmed."""
        painter.fillRect(self.whole, QColor(BACKDROP))
        if desktop and not zoom.of:
            painter.setOpacity(0.25)
            painter.drawPixmap(self.whole, desktop, QRectF(desktop.rect()))
            painter.setOpacity(1)
        painter.save()
        painter.translate(*zoom.shown((0, 0)))
        painter.scale(zoom.factor, zoom.factor)
        if zoom.of:
            self.paint(painter, zoom.of, None)
        elif desktop:
            painter.drawPixmap(self.whole, desktop, QRectF(desktop.rect()))
        painter.restore()

    def _tab(self, painter: QPainter, tab: Tab) -> None:
        area = rect(tab.box)
        painter.setPen(QPen(QColor(ACCENT if tab.progress else EDGE), 0.2 * self.unit))
        painter.setBrush(
            see_through(TONES["on" if tab.is_on else "plain"], 0.9 if tab.is_on else 0.55)
        )
        painter.drawRoundedRect(area, self.unit, self.unit)
        self._filling(painter, area, tab.progress, self.unit)
        painter.save()
        painter.translate(area.center())
        painter.rotate(-90)
        along = QRectF(-area.height() / 2, -area.width() / 2, area.height(), area.width())
        self._text(painter, along, tab.label, 2.6, INK, bold=True)
        painter.restore()

    def _filling(self, painter: QPainter, area: QRectF, progress: float, radius: float) -> None:
        """It grows from the middle, where the eyes should stay."""
        if progress:
            filled = QRectF(QPointF(), area.size() * min(progress, 1))
            filled.moveCenter(area.center())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(FILLING))
            painter.drawRoundedRect(filled, radius, radius)

    def _caption(self, painter: QPainter, caption: Caption) -> None:
        upper = rect(caption.box)
        if caption.text and not caption.title:
            self._text(painter, upper, caption.text, 3.4, SOFT_INK)
        elif caption.text:
            upper.setHeight(upper.height() / 2)
            lower = upper.translated(0, upper.height())
            self._text(painter, lower, caption.text, 3.4, SOFT_INK)
        self._text(painter, upper, caption.title, 15 if caption.is_large else 6.4, INK, bold=True)

    def _words_under(self, target: Target) -> QRectF:
        width = self.unit * (3 + 1.5 * len(target.caption))
        top = target.point[1] + (TARGET + 1.1) * self.unit
        return QRectF(target.point[0] - width / 2, top, width, 4 * self.unit)

    def _target(self, painter: QPainter, target: Target) -> None:
        self._dot(painter, target.point, TARGET + 0.9, see_through(PANEL))
        self._progress(painter, target, TARGET)
        self._dot(painter, target.point, 1.5 - 0.6 * target.progress, INK)
        self._dot(painter, target.point, 0.35, PANEL)
        if target.caption:
            painter.fillRect(self._words_under(target), see_through(PANEL))
            self._text(painter, self._words_under(target), target.caption, 2.4, INK, bold=True)
