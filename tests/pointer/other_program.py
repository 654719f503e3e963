"""Run under Wine: a Windows program that fills the screen, and logs what it is sent."""

import json
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget


def note(*what):
    with Path("received.jsonl").open("a") as log:
        print(json.dumps(what), file=log)


class Receiver(QWidget):
    def mousePressEvent(self, event):
        note("down", *event.globalPosition().toTuple())

    def keyPressEvent(self, event):
        note("key", event.text() or event.key(), event.modifiers().value)

    def mouseReleaseEvent(self, event):
        note("up", *event.globalPosition().toTuple())


app = QApplication([])
receiver = Receiver()
receiver.showFullScreen()
receiver.activateWindow()
app.processEvents()
note("ready")
app.exec()
