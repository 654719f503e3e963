"""Pictures of the desktop, for the zoom. They stay in memory."""

import logging
import threading
from contextlib import suppress

from PySide6.QtCore import QEventLoop, QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap, QScreen
from PySide6.QtWidgets import QLabel

from gazeline.app.theme import STYLE
from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder
from gazeline.desktop.backends import is_macos, is_wayland

log = logging.getLogger(__name__)
FOCUSED_AFTER_MS = 300
NO_PERMISSION = "Zoom needs permission to record the screen."


class Screenshots(QObject):
    taken = Signal(QPixmap)
    """A null one where the desktop refuses."""
    _fetched = Signal(bytes)

    def __init__(self, monitor: QScreen) -> None:
        super().__init__()
        self._monitor = monitor
        self._fetched.connect(self._crop)

    def take(self, wait_s: float = 20) -> None:
        if is_wayland():
            threading.Thread(target=self._fetch, args=[wait_s], daemon=True).start()
        elif is_macos():
            from gazeline.desktop.macos import may_record_screen

            self.taken.emit(self._monitor.grabWindow(0) if may_record_screen() else QPixmap())
        else:
            self.taken.emit(self._monitor.grabWindow(0))

    def _fetch(self, wait_s: float) -> None:
        from gazeline.desktop.portal_bus import screenshot

        png = b""
        with suppress(GazelineError, OSError):
            png = screenshot(wait_s)
        self._fetched.emit(png)

    def _crop(self, png: bytes) -> None:
        whole, own, picture = self._monitor.virtualGeometry(), self._monitor.geometry(), QPixmap()
        picture.loadFromData(png)
        scale = picture.width() / whole.width()
        area = QRect((own.topLeft() - whole.topLeft()) * scale, own.size() * scale)
        self.taken.emit(picture.copy(area))

    def ask_permission(self) -> None:
        """At the start, while a helper may be there, and not in the middle of the first click."""
        if is_macos():
            from gazeline.desktop.macos import may_record_screen

            may_record_screen(ask=True)
        allowed = data_folder() / "screenshots-allowed"
        if is_wayland() and not allowed.exists():
            if self._ask_from_a_focused_window():
                allowed.touch()
            else:
                log.warning(NO_PERMISSION)

    def _ask_from_a_focused_window(self) -> bool:
        """GNOME shows its dialog to no other."""
        from gazeline.desktop.portal_bus import CONSENT_S

        note = QLabel("To zoom, Gazeline takes pictures of the screen.\nPlease allow that.")
        note.setStyleSheet(STYLE + "QLabel { padding: 40px; }")
        note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        note.setWindowTitle("Gazeline")
        note.show()
        note.activateWindow()
        loop = QEventLoop()
        answer = self.taken.connect(lambda picture: loop.exit(not picture.isNull()))
        QTimer.singleShot(FOCUSED_AFTER_MS, lambda: self.take(CONSENT_S))
        is_allowed = bool(loop.exec())
        QObject.disconnect(answer)
        note.close()
        return is_allowed
