"""Eight Open Gaze clients on loopback for ten minutes, one of which never reads. Linux only.

python benchmarks/soak.py
"""

import argparse
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from people import DATA
from speed import GAZELINE

from gazeline import Setup
from gazeline.geometry.setup import ScreenSetup
from gazeline.serve.opengaze.records import SWITCHES


def connect(port: int) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", port), timeout=20)
    client.sendall(
        "".join(
            f'<SET ID="ENABLE_SEND_{name}" STATE="1" />\r\n' for name in (*SWITCHES, "DATA")
        ).encode()
    )
    return client


def resident_mb(process: subprocess.Popen) -> int:
    return (
        int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])
        // 1024
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as scratch:
        Setup(ScreenSetup((1280, 800), (286.5, 179))).save(setup := Path(scratch, "setup.toml"))
        source = ["--source", DATA / "videos/one-face.mp4", "--loop", "--setup", setup]
        with subprocess.Popen(
            [*GAZELINE, "serve", "--opengaze", "--port", "0", *source],
            stderr=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                port = int(re.findall(r"port (\d+)", server.stderr.readline())[0])
                _deaf = connect(port)
                readers = [connect(port).makefile("rb") for _ in range(7)]
                counts, memory = [[] for _ in readers], []
                for _ in range(minutes):
                    end_s = time.monotonic() + 60
                    while time.monotonic() < end_s:
                        for reader, seen in zip(readers, counts, strict=True):
                            seen += map(int, re.findall(rb'CNT="(\d+)"', reader.readline()))
                    memory.append(resident_mb(server))
            finally:
                server.terminate()
    print(
        "records:",
        [len(seen) for seen in counts],
        "lost:",
        [seen[-1] - seen[0] + 1 - len(seen) for seen in counts],
    )
    print("MB after each minute:", memory)


if __name__ == "__main__":
    main()
