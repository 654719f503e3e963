"""The one window: it covers a monitor and draws the latest View."""

import queue
import threading

from PySide6.QtCore import Qt, QTimer, Signal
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
from gazeline.app.screenshots import NO_PERMISSION, Screenshots
from gazeline.core.picture import Size
from gazeline.core.points import Point
from gazeline.desktop.backends import is_macos
from gazeline.interact.flow import Hands
from gazeline.interact.view import Backdrop, Banner, View, Zoom, page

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
        self.has_desktop = threading.Event()
        """Set while a zoom has its picture."""
        self.screenshots = Screenshots(monitor)
        self.screenshots.taken.connect(self._use_desktop)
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
            self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
            self.setMask(NOTHING)
            self.show()
            if is_macos():
                from gazeline.desktop.macos import float_above_everything

                float_above_everything(int(self.winId()))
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
        zoom = view.find(Zoom)
        if zoom is None or zoom.of:
            self._desktop = None
            if zoom:
                self.has_desktop.set()
            else:
                self.has_desktop.clear()
        elif self._desktop is None:  # get out of the way, and copy the desktop
            if not self._grabbing:
                self._grabbing = True
                QTimer.singleShot(CLEARED_AFTER_MS, self.screenshots.take)
            view = View()
        elif self._desktop.isNull():
            view = View(Banner(NO_PERMISSION))
        self._view = view
        if self._overlay:
            covered = Drawing(self._size_px, self.text_size).covered(view) + NOTHING
            region = self._to_window().map(covered) + NOTHING
            # A hand's click on a page must not reach the program that the page hides.
            is_page = view.find(Backdrop) is not None
            self.windowHandle().setFlag(Qt.WindowType.WindowTransparentForInput, not is_page)
            if region != self.mask():
                self.setMask(region)
                self.raise_()
        self.update()

    def _use_desktop(self, picture: QPixmap) -> None:
        self._desktop, self._grabbing = picture, False
        if not picture.isNull():
            self.has_desktop.set()
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setTransform(self._to_window())
            Drawing(self._size_px, self.text_size).paint(painter, self._view, self._desktop)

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
