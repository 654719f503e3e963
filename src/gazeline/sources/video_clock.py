"""When each frame of a video is shown. Some containers say it plainly, and some do not."""

import logging
from collections import deque
from pathlib import Path
from typing import Any

import av

log = logging.getLogger(__name__)
IN_DECODING_ORDER = {"avi", "asf"}
"""These stamp packets only, and B-frames are shown in another order than they are stored."""
USUAL_RATE_HZ = 30
JOIN_S = 10
"""In a transport stream, FFmpeg too takes a longer leap for the start of another file."""


def has_flag(kind: Any, flag: av.format.Flags) -> bool:
    return bool(kind.flags & flag.value)


class Clock:
    def __init__(self, path: Path, container: av.container.InputContainer) -> None:
        stream, kind = container.streams.video[0], container.format
        self._path, self._stream = path, stream
        self._is_bare = has_flag(kind, av.format.Flags.no_timestamps)
        self.may_be_joined = has_flag(kind, av.format.Flags.ts_discont)
        self._packets_s: deque[float] | None = deque() if kind.name in IN_DECODING_ORDER else None
        # A bare stream's average rate is FFmpeg's default; its guess comes from the stream itself.
        rate = stream.guessed_rate if self._is_bare else stream.average_rate or stream.guessed_rate
        self.rate_hz = float(rate or USUAL_RATE_HZ)
        self.start_s = (container.start_time or 0) / av.time_base
        self._states_no_rate = self._is_bare or kind.name.endswith("_pipe")
        self._states_no_rate &= not stream.codec_context.framerate
        self._count, self._shift_s, self._last_s = 0, 0.0, 0.0

    def note(self, packet: av.Packet) -> None:
        """Each packet that was decoded, before its frames."""
        if self._packets_s is not None and packet.dts is not None:
            self._packets_s.append(float(packet.dts * packet.time_base))

    def time_s(self, frame: av.VideoFrame) -> float:
        """From the source's start. It never goes backwards."""
        if self._count == 1 and self._states_no_rate:
            log.warning(
                "%s states no rate, so its times assume %g a second.", self._path, self.rate_hz
            )
        if self._packets_s:
            time_s = self._packets_s.popleft() - self.start_s
        elif self._is_bare or frame.pts is None:
            time_s = self._count / self.rate_hz
        else:
            time_s = frame.time - self.start_s
        if self._count == 0:
            is_far_off = self.may_be_joined and abs(time_s) > JOIN_S
            self._shift_s = -time_s if is_far_off else 0.0
        else:
            self._bridge_a_join(time_s)
        self._count, self._last_s = self._count + 1, time_s + self._shift_s
        return self._last_s

    def _bridge_a_join(self, time_s: float) -> None:
        """Where files were joined, the clock goes back or leaps ahead."""
        step_s = time_s + self._shift_s - self._last_s
        leaps = self.may_be_joined and step_s > JOIN_S
        if leaps:
            message = "The clock of %s leaps %.0f s at %.1f s. It is read as a join, with no gap."
            log.warning(message, self._path, step_s, self._last_s)
        if leaps or step_s < 0:
            self._shift_s = self._last_s + 1 / self.rate_hz - time_s
