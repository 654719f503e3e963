"""The wire format: one self-closing XML element for each message."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

MAX_MESSAGE_BYTES = 4096
MAX_MARKER_CHARACTERS = 1000

START = re.compile(r"<\s*(GET|SET)\s")
ATTRIBUTE = re.compile(r'(?<!\w)(\w+)\s*=\s*"([^"]*)"')
MARKER = re.compile(r'\bVALUE\s*=\s*"(.*?)"(?:\s+DUR\s*=\s*"([^"]*)")?\s*$', re.DOTALL)
END = re.compile(rb'"\s*/>')
PLAIN_IN_MARKERS = "!#$()*+,:;?@[]^`{|}~/"


@dataclass(frozen=True)
class Request:
    verb: str
    name: str
    values: dict[str, str]


def parse(text: str) -> Request | None:
    """Leniently: PyGaze does not escape its markers, and other clients put spaces around `=`."""
    start = START.search(text)
    if not start:
        return None
    values = dict(reversed(ATTRIBUTE.findall(text, start.end())))
    name = values.pop("ID", "")
    if name == "USER_DATA" and (marker := MARKER.search(text)):
        values = {"VALUE": marker[1][:MAX_MARKER_CHARACTERS], "DUR": marker[2] or "0"}
    return Request(start[1], name, values) if re.fullmatch(r"[A-Z_0-9]{1,64}", name) else None


class Splitter:
    """Cuts a byte stream into requests. Line ends are optional."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[Request | None]:
        """None stands for a message that made no sense. Raises ValueError past the size limit."""
        *whole, self._pending = END.split(self._pending + data)
        if max(map(len, [*whole, self._pending])) > MAX_MESSAGE_BYTES:
            raise ValueError("message too long")
        return [parse(message.decode(errors="replace") + '"') for message in whole]


def token(text: str) -> str:
    """A marker as clients can read it. PsychoPy breaks on a space or `=`, and PyGaze on ""."""
    return quote(text, PLAIN_IN_MARKERS) or "0"


def attributes(values: Mapping[str, object]) -> str:
    return "".join(
        f'{key}="{value:z.5f}" ' if isinstance(value, float) else f'{key}="{value}" '
        for key, value in values.items()
    )


def element(tag: str, name: str, /, **values: object) -> bytes:
    return f'<{tag} ID="{name}" {attributes(values)}/>\r\n'.encode()


def bounded(text: str, low: float, high: float) -> float:
    if not low <= (value := float(text)) <= high:
        raise ValueError(text)
    return value
