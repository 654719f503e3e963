"""Words from the command line to this user's running pointer or Talk, over a local socket."""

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
    return f"gazeline-{hashlib.sha256(os.fsencode(data_folder().absolute())).hexdigest()[:12]}"


def tell_running(word: str) -> bool:
    """False if none is running."""
    if QCoreApplication.instance() is None:
        app = QCoreApplication([])
        try:
            return tell_running(word)
        finally:
            app.shutdown()  # windows may follow, which need another kind
    link = QLocalSocket()
    link.connectToServer(socket_name())
    if not link.waitForConnected(500):
        return False
    link.write(word.encode())
    link.waitForBytesWritten(WAIT_MS)
    link.waitForDisconnected(WAIT_MS)  # a Windows pipe that is closed early loses what it held
    return True


class Listener:
    def __init__(self) -> None:
        if tell_running("?"):
            raise GazelineError("Gazeline is already running. `gazeline point --quit` ends it.")
        self.hear: Callable[[str], None] = lambda word: None
        self._server = QLocalServer()
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        QLocalServer.removeServer(socket_name())  # left by a crash
        self._server.listen(socket_name())
        self._server.newConnection.connect(self._accept)

    def _accept(self) -> None:
        link = self._server.nextPendingConnection()
        link.waitForReadyRead(200)
        self.hear(bytes(link.read(LONGEST_WORD).data()).decode(errors="replace"))
        link.disconnectFromServer()
        link.deleteLater()

    def close(self) -> None:
        self._server.close()
