"""Shows ten datagrams of `gazeline serve --opentrack` (port 4242) or `--optikey` (6666)."""

import socket
import struct
import sys

with socket.socket(type=socket.SOCK_DGRAM) as listener:
    listener.bind(("127.0.0.1", int(sys.argv[1])))
    for _ in range(10):
        datagram = listener.recv(100)
        if datagram.startswith(b"STREAM_DATA"):
            print(datagram.decode())
        else:
            x, y, z, yaw, pitch, roll = struct.unpack("<6d", datagram)
            print(f"{x:.1f} {y:.1f} {z:.1f} cm, yaw {yaw:.0f} pitch {pitch:.0f} roll {roll:.0f}")
