"""Another tracker's points or angles, by UDP on loopback. docs/study.md gives the datagrams."""

import math
import socket
import time
from contextlib import suppress

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point

DEFAULT_PORT = 5555
STALE_S = 0.5
MOST_AT_ONCE = 1000


class OutsideTracker:
    def __init__(self, port: int) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(("127.0.0.1", port))
        except OSError as error:
            self._socket.close()
            raise GazelineError(f"Cannot listen on UDP port {port}: {error.strerror}.") from None
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self._newest: dict[bool, tuple[float, Point]] = {}

    def _latest(self, angles: bool) -> Point | None:
        with suppress(BlockingIOError):
            for _ in range(MOST_AT_ONCE):
                words = (
                    self._socket.recv(65536)[:256]
                    .decode(errors="replace")
                    .replace(",", " ")
                    .split()
                )
                with suppress(ValueError):
                    first, second = map(float, words[-2:])
                    if math.isfinite(first + second):
                        self._newest[words[0].lower() == "angles"] = (
                            time.monotonic(),
                            (first, second),
                        )
        arrived_s, values = self._newest.get(angles, (-math.inf, None))
        return values if time.monotonic() - arrived_s < STALE_S else None

    def point_px(self) -> Point | None:
        return self._latest(angles=False)

    def gaze_deg(self) -> Point | None:
        return self._latest(angles=True)

    def close(self) -> None:
        self._socket.close()
