"""The cameras that the system has, by name, and how each system wants them opened."""

import sys
from pathlib import Path
from typing import Protocol

import cv2

from gazeline.core.arrays import Image
from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size

WANTED_SIZE_PX = (1280, 720)
WANTED_RATE_HZ = 30
MOST_UNNAMED = 10
V4L2_NODES = Path("/sys/class/video4linux")


class Device(Protocol):
    """The part of cv2.VideoCapture that is used."""

    def isOpened(self) -> bool: ...
    def grab(self) -> bool: ...
    def retrieve(self) -> tuple[bool, Image]: ...
    def get(self, prop: int, /) -> float: ...
    def release(self) -> None: ...


def capture_api() -> int:
    """Named outright, so that the list and the capture count the cameras alike."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    apis = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
    return apis.get(sys.platform, cv2.CAP_ANY)


def open_device(index: int, size_px: Size) -> Device:
    device = cv2.VideoCapture(index, capture_api())
    # Uncompressed, most USB cameras manage only 10 frames a second at this size.
    compress = cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    size = [(cv2.CAP_PROP_FRAME_WIDTH, size_px[0]), (cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])]
    rate = cv2.CAP_PROP_FPS, WANTED_RATE_HZ
    # DirectShow forgets the format at each later change; V4L2 picks the rate from the format.
    in_order = [rate, *size, compress] if sys.platform == "win32" else [compress, *size, rate]
    for setting, value in in_order:
        device.set(setting, value)
    return device


def format_of(device: Device) -> str:
    """As the driver states it."""
    code = int(device.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True)[:4]
    name = code.decode("latin-1") if code.isalnum() else "unknown format"
    width, height = device.get(cv2.CAP_PROP_FRAME_WIDTH), device.get(cv2.CAP_PROP_FRAME_HEIGHT)
    return f"{name}, {width:.0f}x{height:.0f}, {device.get(cv2.CAP_PROP_FPS):.0f} frames a second"


def gives_pictures(number: int) -> bool:
    """On Linux, a camera's second node carries only metadata."""
    index = V4L2_NODES / f"video{number}" / "index"
    return not index.exists() or index.read_text().strip() == "0"


def named_cameras() -> list[CameraId] | None:
    """None with OpenCV 5.0, which cannot list them. No camera is opened."""
    if not hasattr(cv2.videoio_registry, "enumerateDevices"):
        return None
    listed = cv2.videoio_registry.enumerateDevices(capture_api())
    return [CameraId(d.cam_idx, d.cam_name or None) for d in listed if gives_pictures(d.cam_idx)]


def find_cameras() -> list[CameraId]:
    if (named := named_cameras()) is not None:
        return named
    found = []
    for number in range(MOST_UNNAMED):
        device = open_device(number, WANTED_SIZE_PX)
        if device.isOpened():
            found.append(CameraId(number))
        device.release()
    return found


def identify(number: int) -> CameraId:
    return next((one for one in named_cameras() or [] if one.number == number), CameraId(number))


def number_now(camera: CameraId) -> int:
    """A camera that is known by name is never mistaken for another that has taken its number."""
    named = named_cameras() if camera.name else None
    if named is None or camera in named:
        return camera.number
    for other in named:
        if other.name == camera.name:
            return other.number
    raise GazelineError(f"Camera {camera} is not connected.")
