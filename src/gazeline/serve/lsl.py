"""Lab Streaming Layer: a Gaze stream, and a Markers stream for dwells and clients' markers."""

import math
import os
import socket
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

import pylsl

from gazeline.core.errors import GazelineError
from gazeline.recording.markers import Marker
from gazeline.serve.hub import Outlet, Update

NAME = "Gazeline"
BUFFERED_S = 30
LOOPBACKS, EVERY_INTERFACE = ("127.0.0.1", "localhost", "::1"), ("0.0.0.0", "::")
THIS_MACHINE_ONLY = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
[log]
level = -3
"""
IP_BOUND_IF = 25  # macOS
CHANNELS = [
    ("screen_x", "ScreenX", "pixels", "image-space"),
    ("screen_y", "ScreenY", "pixels", "image-space"),
    *(
        (f"direction_{axis}", f"Direction{axis.upper()}", "normalized", "camera-space")
        for axis in "xyz"
    ),
    *((f"origin_{axis}", f"Position{axis.upper()}", "mm", "camera-space") for axis in "xyz"),
    ("confidence", "Confidence", "normalized", "camera-space"),
]


def open_sockets() -> set[int]:
    found = set()
    for entry in Path("/dev/fd").iterdir():
        with suppress(OSError):
            if stat.S_ISSOCK(os.fstat(int(entry.name)).st_mode):
                found.add(int(entry.name))
    return found


def confine_to_loopback(descriptor: int) -> None:
    """liblsl binds its data ports to every address, and has no setting against that."""
    with socket.socket(fileno=os.dup(descriptor)) as port:
        if port.family != socket.AF_INET:
            return
        if sys.platform == "linux":
            port.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        else:
            port.setsockopt(socket.IPPROTO_IP, IP_BOUND_IF, socket.if_nametoindex("lo0"))


class LslStreams(Outlet):
    def __init__(self, rate_hz: float, latency_s: float, host: str) -> None:
        loopback = host in LOOPBACKS
        if not loopback and host not in EVERY_INTERFACE:
            raise GazelineError(
                f"LSL cannot listen on {host} alone: only on this machine or, with --host "
                "0.0.0.0, on every interface."
            )
        if loopback and sys.platform == "win32":
            raise GazelineError(
                "On Windows, LSL cannot be kept to this machine. Add --host 0.0.0.0 to let it "
                "listen on the network."
            )
        if loopback:
            pylsl.set_config_content(THIS_MACHINE_ONLY)
        before = open_sockets() if loopback else set()
        source_id = f"gazeline-{socket.gethostname()}"
        info = pylsl.StreamInfo(NAME, "Gaze", len(CHANNELS), rate_hz, "double64", source_id)
        channels = info.desc().append_child("channels")
        for values in CHANNELS:
            channel = channels.append_child("channel").append_child_value("eye", "both")
            for key, value in zip(
                ("label", "type", "unit", "coordinate_system"), values, strict=True
            ):
                channel.append_child_value(key, value)
        acquisition = (
            info.desc().append_child("acquisition").append_child_value("manufacturer", NAME)
        )
        acquisition.append_child_value("model", "webcam").append_child_value(
            "compensated_lag", str(latency_s)
        )
        # Otherwise pyxdf replaces the stamps by a straight line, though the rate varies.
        info.desc().append_child("synchronization").append_child_value("can_drop_samples", "true")
        self._gaze = pylsl.StreamOutlet(info, max_buffered=BUFFERED_S)
        markers = pylsl.StreamInfo(
            f"{NAME}Markers", "Markers", 1, 0, "string", f"{source_id}-markers"
        )
        self._markers = pylsl.StreamOutlet(markers, max_buffered=BUFFERED_S)
        for descriptor in open_sockets() - before if loopback else ():
            confine_to_loopback(descriptor)
        self._latency_s = latency_s

    def _stamp(self, time_s: float) -> float:
        return pylsl.local_clock() - (time.perf_counter() - time_s)

    def publish(self, update: Update) -> None:
        sample, unknown = update.user, (math.nan,) * 3
        values = [
            *(sample.screen_px or unknown[:2]),
            *(sample.direction or unknown),
            *(sample.origin_mm or unknown),
            sample.confidence,
        ]
        self._gaze.push_sample(values, self._stamp(sample.time_s or 0) - self._latency_s)

    def mark(self, marker: Marker) -> None:
        self._markers.push_sample([marker.text], self._stamp(marker.time_s))
