"""Words from the command line to this user's running pointer, over a local socket."""

import hashlib
import os
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder

WAIT_MS = 2000
LONGEST_WORD = 16


def socket_name() -> str:
    desk = f"{data_folder()}{os.environ.get('DISPLAY')}"
    return f"gazeline-{hashlib.sha256(desk.encode()).hexdigest()[:12]}"


def tell_pointer(word: str) -> bool:
    """False if none is running."""
    _app = QCoreApplication.instance() or QCoreApplication([])
    link = QLocalSocket()
    link.connectToServer(socket_name())
    if not link.waitForConnected(500):
        return False
    link.write(word.encode())
    link.waitForBytesWritten(WAIT_MS)
    link.waitForDisconnected(WAIT_MS)  # a Windows pipe that is closed early loses what it held
    return True


def listen(hear: Callable[[str], None]) -> QLocalServer:
    if tell_pointer("?"):
        raise GazelineError("The pointer is already running. `gazeline point --quit` ends it.")
    server = QLocalServer()
    server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
    QLocalServer.removeServer(socket_name())  # left by a crash
    server.listen(socket_name())

    def accept() -> None:
        link = server.nextPendingConnection()
        link.waitForReadyRead(200)
        hear(bytes(link.read(LONGEST_WORD).data()).decode(errors="replace"))
        link.disconnectFromServer()
        link.deleteLater()

    server.newConnection.connect(accept)
    return server
