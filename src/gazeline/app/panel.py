"""For a carer, by mouse or touch: can it see the user, the pause, recovery and the settings."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPixmap, QScreen, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from gazeline.app.drawing import as_qimage
from gazeline.app.theme import PANEL, STYLE
from gazeline.core.arrays import Image
from gazeline.pointer.settings_page import CHOICES

PREVIEW_PX = (400, 225)
HANDLE_SHOWN_MS = 6000


@dataclass(frozen=True, eq=False, kw_only=True)
class Status:
    picture: Image | None
    words: str
    is_paused: bool
    settings: dict[str, Any]


class Panel(QWidget):
    commanded = Signal(str)
    changed = Signal(dict)
    told = Signal(Status)
    """Any thread may emit it."""

    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self.is_open = self._is_paused = False
        self.setWindowTitle("Gazeline")
        self.setStyleSheet(STYLE)
        self.words = QLabel(
            "Starting the camera", wordWrap=True, textFormat=Qt.TextFormat.PlainText
        )
        self.words.setFixedSize(PREVIEW_PX[0], 66)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setFixedSize(*PREVIEW_PX)
        self._preview.setStyleSheet(f"background: {PANEL};")
        self.buttons: dict[str, QPushButton] = {}
        self.boxes: dict[str, QComboBox] = {}
        seeing = QVBoxLayout()
        for part in (QLabel("<b>Can it see me?</b>"), self._preview, self.words):
            seeing.addWidget(part)
        seeing.addLayout(self._commands())
        whole = QHBoxLayout(self)
        whole.setSpacing(24)
        whole.addLayout(seeing)
        whole.addLayout(self._settings())
        self.told.connect(self._show_status)

    def _commands(self) -> QGridLayout:
        grid = QGridLayout()
        labels = {"pause": "Pause", "recentre": "Recentre", "recalibrate": "Calibrate"}
        labels |= {"practice": "Practice", "talk": "Talk", "edit": "Phrases"}
        labels |= {"hide": "Hide", "quit": "Quit"}
        for place, (command, label) in enumerate(labels.items()):
            self.buttons[command] = button = QPushButton(label)
            button.clicked.connect(partial(self._command, command))
            grid.addWidget(button, *divmod(place, 4))
        return grid

    def _settings(self) -> QFormLayout:
        form = QFormLayout()
        form.setVerticalSpacing(4)
        for key, (label, names) in CHOICES.items():
            self.boxes[key] = box = QComboBox()
            for value, name in names.items():
                box.addItem(name, value)
            box.activated.connect(partial(self._change, key))
            form.addRow(label, box)
        return form

    def _command(self, command: str) -> None:
        if command != "pause":
            self.hide()
        if command != "hide":
            self.commanded.emit("resume" if command == "pause" and self._is_paused else command)

    def _change(self, key: str, place: int) -> None:
        self.changed.emit({key: self.boxes[key].itemData(place)})

    def _show_status(self, status: Status) -> None:
        self._is_paused = status.is_paused
        self.buttons["pause"].setText("Resume" if status.is_paused else "Pause")
        self.words.setText(status.words)
        picture = QPixmap()
        if status.picture is not None:
            picture = QPixmap.fromImage(as_qimage(status.picture))
            picture = picture.scaled(self._preview.size(), Qt.AspectRatioMode.KeepAspectRatio)
        self._preview.setPixmap(picture)
        for key, value in status.settings.items():
            box = self.boxes[key]
            if box.findData(value) < 0:  # one that was typed
                box.addItem(str(value), value)
            if not box.view().isVisible():
                box.setCurrentIndex(box.findData(value))

    def bring_up(self) -> None:
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def showEvent(self, event: QShowEvent) -> None:
        self.is_open = not self.isMinimized()

    def hideEvent(self, event: QHideEvent) -> None:
        self.is_open = False


class Tending(QObject):
    """When a hand last did something in a carer's window."""

    SIGNS = (
        QEvent.Type.MouseMove,
        QEvent.Type.KeyPress,
        QEvent.Type.TouchBegin,
        QEvent.Type.FocusIn,
    )

    def __init__(self) -> None:
        super().__init__()
        self.last_s = -math.inf

    def watch(self, window: QWidget) -> None:
        window.windowHandle().installEventFilter(self)
        self.last_s = time.monotonic()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in self.SIGNS:
            self.last_s = time.monotonic()
        return False


class Handle(QPushButton):
    """It opens the panel, and is there only just after a hand has moved the mouse."""

    wanted = Signal(str)
    """With the tab's side. Any thread may emit it."""

    def __init__(self, monitor: QScreen, open_panel: Callable[[], None]) -> None:
        super().__init__("Gazeline")
        self._monitor = monitor
        self.setWindowFlags(
            Qt.WindowType.Tool
            | Qt.WindowType.FramelessWindowHint
            | Qt.WindowType.WindowStaysOnTopHint
            | Qt.WindowType.WindowDoesNotAcceptFocus
            | Qt.WindowType.X11BypassWindowManagerHint
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setStyleSheet(STYLE)
        self._timer = QTimer(self, singleShot=True, interval=HANDLE_SHOWN_MS)
        self._timer.timeout.connect(self.hide)
        self.clicked.connect(self.hide)
        self.clicked.connect(open_panel)
        self.wanted.connect(self._appear)

    def _appear(self, side: str) -> None:
        """A little way in, so that a scroll bar can still be reached."""
        self.adjustSize()
        area, gap = self._monitor.geometry(), self.height() // 2
        x = area.right() - self.width() - gap if side == "right" else area.left() + gap
        self.move(x, area.center().y() - gap)
        self.show()
        self.raise_()
        self._timer.start()
