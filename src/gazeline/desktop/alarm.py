"""A two-tone sound that goes on until it is stopped. It needs no voice."""

from collections.abc import Generator
from typing import Any

import numpy as np

from gazeline.core.arrays import Array

RATE_HZ = 22_050
TONES_HZ, TONE_S, QUIET_S = (780, 520), 0.3, 1.2
"""Low tones with overtones wake sleepers best. The quiet leaves room for the voice."""
NO_SOUND = "There is no loudspeaker to sound the call."


def one_round() -> Array:
    time_s = np.arange(round(TONE_S * RATE_HZ)) / RATE_HZ
    fade = np.minimum(np.minimum(time_s, TONE_S - time_s) / 0.01, 1)
    tones = [fade * np.tanh(3 * np.sin(2 * np.pi * hz * time_s)) for hz in TONES_HZ * 2]
    return (26_000 * np.concatenate([*tones, np.zeros(round(QUIET_S * RATE_HZ))])).astype(np.int16)


def endlessly() -> Generator[bytes, int, None]:
    """It is sent how many samples the device wants."""
    sound, place = one_round(), 0
    count = yield b""
    while True:
        samples = sound.take(np.arange(place, place + count), mode="wrap")
        place = (place + count) % len(sound)
        count = yield samples.tobytes()


class Alarm:
    def __init__(self) -> None:
        self.trouble: str | None = None
        self._device: Any = None

    def start(self) -> None:
        import miniaudio

        next(stream := endlessly())
        try:
            self._device = miniaudio.PlaybackDevice(nchannels=1, sample_rate=RATE_HZ)
            self._device.start(stream)
            self.trouble = NO_SOUND if self._device.backend == "Null" else None
        except miniaudio.MiniaudioError:
            self.trouble = NO_SOUND

    def stop(self) -> None:
        device, self._device = self._device, None
        if device:
            device.close()
