"""The first run's choice of camera and monitor. Left alone, it goes on with the first of each."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLabel, QPushButton

from gazeline.app.theme import STYLE
from gazeline.core.camera_id import CameraId
from gazeline.sources.desktop import Monitor

WAIT_S = 15


class Chooser(QDialog):
    def __init__(self, cameras: list[CameraId], monitors: list[Monitor]) -> None:
        super().__init__()
        self.setWindowTitle("Gazeline")
        self.setStyleSheet(STYLE)
        self.camera = QComboBox()
        self.monitor = QComboBox()
        self._start = QPushButton()
        for camera in cameras:
            self.camera.addItem(camera.name or f"Camera {camera.number}")
        for monitor in monitors:
            self.monitor.addItem(
                "{} ({} x {})".format(monitor.name, *monitor.size_px), monitor.name
            )
        layout = QFormLayout(self)
        layout.setContentsMargins(36, 30, 36, 30)
        layout.setSpacing(20)
        layout.addRow(
            QLabel(
                "<h2>Welcome to Gazeline</h2>Choose the camera, and the monitor that it sits on."
            )
        )
        layout.addRow("Camera", self.camera)
        layout.addRow("Monitor", self.monitor)
        layout.addRow(self._start)
        self._start.clicked.connect(self.accept)
        self._left_s = WAIT_S + 1
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._count_down)
        self._timer.start()
        self._count_down()
        for box in (self.camera, self.monitor):
            box.highlighted.connect(self._wait_for_the_hand)

    def _count_down(self) -> None:
        self._left_s -= 1
        self._start.setText(f"Start ({self._left_s})")
        if self._left_s == 0:
            self.accept()

    def _wait_for_the_hand(self) -> None:
        self._timer.stop()
        self._start.setText("Start")
