"""Datagrams for OptiKey and opentrack. A missing listener costs nothing."""

import math
import socket
import struct
from contextlib import suppress
from datetime import datetime, timedelta

from gazeline.core.errors import GazelineError
from gazeline.geometry.screen import Screen
from gazeline.serve.hub import Outlet, Update
from gazeline.signals.smoothing import Smoother

OPTIKEY_PORT, OPENTRACK_PORT = 6666, 4242
OPENTRACK_AXES = ("x", "y", "z", "yaw", "pitch", "roll")


class Sender(Outlet):
    def __init__(self, host: str, port: int) -> None:
        try:
            family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        except socket.gaierror:
            raise GazelineError(f"There is no host {host}.") from None
        self._socket = socket.socket(family, kind)
        self._address = address
        self._socket.setblocking(False)

    def send(self, datagram: bytes) -> None:
        with suppress(OSError):
            self._socket.sendto(datagram, self._address)

    def close(self) -> None:
        self._socket.close()


class OptiKey(Sender):
    """OptiKey's "ITU GazeTracker" source. It types by dwell, so doubtful points are withheld."""

    def __init__(self, host: str, port: int, screen: Screen) -> None:
        super().__init__(host, port)
        self._smoother = Smoother.on(screen)
        self._last = (0, 0)

    def publish(self, update: Update) -> None:
        sample = update.user
        if sample.screen_px is None:
            return
        x, y = map(round, self._smoother.update(sample.time_s or 0, sample.screen_px))
        while (x, y) in (self._last, (0, 0)):  # OptiKey drops both
            x += 1
        self._last = x, y
        local_ms = (datetime.now() - datetime(1, 1, 1)) // timedelta(milliseconds=1)
        self.send(f"STREAM_DATA {local_ms} {x} {y}".encode())


class OpenTrack(Sender):
    """The head's pose in centimetres and degrees: x to the person's right, y up, z backwards."""

    def __init__(self, host: str, port: int, inverted: list[str]) -> None:
        if unknown := set(inverted) - set(OPENTRACK_AXES):
            raise GazelineError(
                f"There is no axis {min(unknown)}; choose from {', '.join(OPENTRACK_AXES)}."
            )
        super().__init__(host, port)
        self._signs = [-1 if axis in inverted else 1 for axis in OPENTRACK_AXES]

    def publish(self, update: Update) -> None:
        sample = update.user
        if sample.origin_mm and sample.head_rad:
            (x, y, z), (pitch, yaw, roll) = sample.origin_mm, map(math.degrees, sample.head_rad)
            pose = -x / 10, -y / 10, z / 10, yaw, pitch, roll
            self.send(
                struct.pack("<6d", *(v * sign for v, sign in zip(pose, self._signs, strict=True)))
            )
