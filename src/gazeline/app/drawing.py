"""Paints a View, in the tracker's screen pixels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPixmap, QRegion

from gazeline.app.icons import icon
from gazeline.arrays import Image
from gazeline.picture import Size
from gazeline.pointer.view import Box, Button, Spot, View, Zoom

# Mid-dark rather than black: the screen is often the only light on the face.
BACKDROP, PANEL, EDGE = "#2b333f", "#11161d", "#7f8ca0"
INK, SOFT_INK, ACCENT, MARKER = "#ffffff", "#cfd8e3", "#ffd23f", "#ff2d2d"
FILLING = "#27497c"
TONES = {"plain": PANEL, "on": "#0b5d46", "grey": "#8a8f98", "blue": "#1558e0", "green": "#16a34a"}
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
RING, TARGET = 3.0, 2.6


def rect(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)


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
        if view.backdrop or view.zoom:
            return QRegion(self.whole.toAlignedRect())
        region = (
            QRegion(self.banner_area(view.banner).toAlignedRect()) if view.banner else QRegion()
        )
        for button in view.buttons:
            region += QRegion(rect(button.box).toAlignedRect())
        if view.target:
            region += self._disc(view.target, TARGET + 0.9)
        if view.ring:
            region += self._disc(view.ring, RING + 0.6) - self._disc(view.ring, RING - 0.6)
        return region

    def _around(self, spot: Spot, radius: float) -> QRectF:
        reach = radius * self.unit
        return QRectF(spot.point[0] - reach, spot.point[1] - reach, 2 * reach, 2 * reach)

    def _disc(self, spot: Spot, radius: float) -> QRegion:
        return QRegion(self._around(spot, radius).toRect(), QRegion.RegionType.Ellipse)

    def paint(self, painter: QPainter, view: View, desktop: QPixmap | None) -> None:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        if view.backdrop or view.zoom:
            painter.fillRect(self.whole, QColor(BACKDROP))
        if view.zoom and desktop:
            self._zoom(painter, view.zoom, desktop)
        if view.board is not None:
            painter.drawImage(self.whole, as_qimage(view.board))
        if view.preview is not None:
            self._preview(painter, view.preview, small=view.board is not None)
        for button in view.buttons:
            self._button(painter, button)
        for target, fell in view.misses:
            painter.setPen(QPen(QColor(ACCENT), 0.3 * self.unit))
            painter.drawLine(QPointF(*target), QPointF(*fell))
            self._circle(painter, Spot(target), 1.5, INK, 0.3)
            self._dot(painter, Spot(fell), 0.9, ACCENT)
        self._words(painter, view)
        if view.target:
            self._dot(painter, view.target, TARGET + 0.9, PANEL)
            self._progress(painter, view.target, TARGET)
            self._dot(painter, view.target, 1.5 - 0.6 * view.target.progress, INK)
            self._dot(painter, view.target, 0.35, PANEL)
        if view.ring:
            self._circle(painter, view.ring, RING, PANEL, 1.3)
            self._progress(painter, view.ring, RING)
        if view.marker:
            self._dot(painter, Spot(view.marker), 1.4, INK)
            self._dot(painter, Spot(view.marker), 1.1, MARKER)
        if view.banner:
            painter.fillRect(area := self.banner_area(view.banner), QColor(ACCENT))
            self._text(
                painter, area.adjusted(self.unit, 0, -self.unit, 0), view.banner, 2.8, PANEL, True
            )

    def _words(self, painter: QPainter, view: View) -> None:
        crowded = view.preview is not None or view.misses or view.target
        top, text_top = (0.03, 0.84) if crowded else (0.12, 0.27) if view.buttons else (0.36, 0.5)
        width, height = self.whole.width(), self.whole.height()
        self._text(
            painter,
            QRectF(0.05 * width, top * height, 0.9 * width, 0.14 * height),
            view.title,
            5.6,
            INK,
            True,
        )
        room = QRectF(
            0.1 * width, text_top * height, 0.8 * width, (0.24 if view.buttons else 0.14) * height
        )
        self._text(painter, room, view.text, 4.2 if view.buttons else 3.6, SOFT_INK)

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
        for pixels in range(round(size * self.unit), 6, -1):  # the largest that fits
            font.setPixelSize(pixels)
            painter.setFont(font)
            needed = painter.boundingRect(area, CENTRED, text)
            if needed.width() <= area.width() and needed.height() <= area.height():
                break
        painter.setPen(QColor(colour))
        painter.drawText(area, CENTRED, text)

    def _dot(self, painter: QPainter, spot: Spot, radius: float, colour: str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(self._around(spot, radius))

    def _circle(
        self,
        painter: QPainter,
        spot: Spot,
        radius: float,
        colour: str,
        stroke: float,
        share: float = 1,
    ) -> None:
        painter.setPen(QPen(QColor(colour), stroke * self.unit))
        painter.drawArc(self._around(spot, radius), 90 * 16, -round(360 * 16 * min(share, 1)))

    def _progress(self, painter: QPainter, spot: Spot, radius: float) -> None:
        self._circle(painter, spot, radius, EDGE, 0.3)
        if spot.progress:
            self._circle(painter, spot, radius, ACCENT, 0.8, spot.progress)

    def _button(self, painter: QPainter, button: Button) -> None:
        is_large = min(button.box.width, button.box.height) > self.whole.height() / 5.5
        gap = self.unit * (0.7 if is_large else 0.15)
        area = rect(button.box).adjusted(gap, gap, -gap, -gap)
        painter.setPen(
            QPen(
                QColor(ACCENT if button.progress else EDGE),
                self.unit * (0.5 if button.progress else 0.2),
            )
        )
        painter.setBrush(QColor(TONES[button.tone]))
        painter.drawRoundedRect(area, 2 * gap, 2 * gap)
        if button.progress:  # it grows from the middle, where the eyes should stay
            filled = QRectF(QPointF(), area.size() * button.progress)
            filled.moveCenter(area.center())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(FILLING))
            painter.drawRoundedRect(filled, 2 * gap, 2 * gap)
        inner = area.adjusted(0.6 * self.unit, self.unit, -0.6 * self.unit, -self.unit)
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
        self._text(painter, inner, button.label, 3.8 if is_large else 2.8, INK, True)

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

    def _zoom(self, painter: QPainter, zoom: Zoom, desktop: QPixmap) -> None:
        painter.save()
        painter.translate(self.whole.center())
        painter.scale(zoom.factor, zoom.factor)
        painter.translate(-zoom.centre[0], -zoom.centre[1])
        painter.drawPixmap(self.whole, desktop, QRectF(desktop.rect()))
        painter.restore()
