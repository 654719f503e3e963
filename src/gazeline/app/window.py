"""The one window: it covers a monitor and draws the latest View."""

import queue
import threading

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QRegion,
    QScreen,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from gazeline.app.drawing import Drawing
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.core.points import Point
from gazeline.desktop.backends import is_wayland
from gazeline.interact.view import Banner, View, Zoom, page
from gazeline.study.sitting import Hands

OVERLAY = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowTransparentForInput
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.X11BypassWindowManagerHint
)
CLEARED_AFTER_MS = 90
NOTHING = QRegion(0, 0, 1, 1)  # to Qt, an empty mask means none


class Window(QWidget):
    """An overlay lets every click and key through; otherwise it takes them, and Esc closes it."""

    _changed = Signal()

    def __init__(self, monitor: QScreen, size_px: Size, overlay: bool) -> None:
        super().__init__(None, OVERLAY if overlay else Qt.WindowType.FramelessWindowHint)
        self.monitor = monitor
        self.closed = threading.Event()
        self.text_size = 1.0
        self._size_px, self._overlay = size_px, overlay
        self._wanted = self._view = View() if overlay else page()
        self._desktop: QPixmap | None = None
        self._grabbing = False
        self._hands: queue.SimpleQueue[Hands] = queue.SimpleQueue()
        self._cursor: Point | None = None
        self.setWindowTitle("Gazeline")
        self.setMouseTracking(True)
        self.setScreen(monitor)
        self.setGeometry(monitor.geometry())
        monitor.geometryChanged.connect(self.setGeometry)
        self._changed.connect(self._refresh)
        if overlay:
            self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
            self.setMask(NOTHING)
            self.show()
        else:
            self.showFullScreen()
            self.activateWindow()

    def present(self, view: View) -> None:
        """May be called from any thread."""
        if view != self._wanted:
            self._wanted = view
            self._changed.emit()

    def hands(self) -> Hands:
        """May be called from any thread."""
        events = [self._hands.get() for _ in range(self._hands.qsize())]
        clicked = next((event.clicked for event in events if event.clicked), None)
        return Hands(
            pressed=any(event.pressed for event in events),
            clicked=clicked,
            cursor=self._cursor,
            typed="".join(event.typed for event in events),
        )

    def _to_window(self) -> QTransform:
        return QTransform.fromScale(
            self.width() / self._size_px[0], self.height() / self._size_px[1]
        )

    def _refresh(self) -> None:
        view = self._wanted
        if view.find(Zoom) and self._desktop is None:  # get out of the way, and copy the desktop
            if not self._grabbing:
                self._grabbing = True
                QTimer.singleShot(CLEARED_AFTER_MS, self._grab)
            view = View()
        elif not view.find(Zoom):
            self._desktop = None
        self._view = view
        if self._overlay:
            covered = Drawing(self._size_px, self.text_size).covered(view) + NOTHING
            region = self._to_window().map(covered) + NOTHING
            if region != self.mask():
                self.setMask(region)
                self.raise_()
        self.update()

    def _grab(self) -> None:
        self._desktop, self._grabbing = self._desktop_picture(), False
        self._refresh()

    def _desktop_picture(self) -> QPixmap:
        if not is_wayland():
            return self.monitor.grabWindow(0)
        from gazeline.desktop.portal import screenshot

        whole = self.monitor.virtualGeometry()
        own = self.monitor.geometry()
        picture = QPixmap()
        try:
            picture.loadFromData(screenshot())
        except GazelineError:
            return picture
        scale = picture.width() / whole.width()
        return picture.copy(QRect((own.topLeft() - whole.topLeft()) * scale, own.size() * scale))

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self._view
        if view.find(Zoom) and self._desktop is not None and self._desktop.isNull():
            view = view.plus(Banner("Zoom needs permission to record the screen."))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setTransform(self._to_window())
            Drawing(self._size_px, self.text_size).paint(painter, view, self._desktop)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        elif not event.isAutoRepeat():
            pressed = event.key() in (
                Qt.Key.Key_Space,
                Qt.Key.Key_Return,
                Qt.Key.Key_Enter,
                Qt.Key.Key_F8,
            )
            self._hands.put(Hands(pressed=pressed, typed=event.text()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self._to_window().inverted()[0].map(event.position())
        self._cursor = place.x(), place.y()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._hands.put(Hands(clicked=self._cursor))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.set()
