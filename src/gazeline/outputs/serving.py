"""Feeds live samples to every outlet that was asked for."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from gazeline.api.live import LiveTracking, Tick
from gazeline.movements.attention import Attention
from gazeline.outputs.gaze_csv import GazeWriter
from gazeline.outputs.opengaze.device import OpenGaze

log = logging.getLogger(__name__)
MARKER_SEPARATOR = " | "


class Outlet(Protocol):
    def publish(self, tick: Tick) -> None: ...


@dataclass
class Serving:
    outlets: list[Outlet] = field(default_factory=list)
    opengaze: OpenGaze | None = None
    marker_outlets: list[Callable[[str, float], None]] = field(default_factory=list)
    writer: GazeWriter | None = None
    attention: Attention | None = None

    def run(self, live: LiveTracking) -> None:
        start_s, trouble = None, None
        for tick in live:
            if isinstance(tick, str):
                if tick != trouble:
                    log.warning("%s Trying again.", tick)
                trouble = tick
                continue
            trouble, time_s = None, tick.sample.time_s or 0
            start_s = time_s if start_s is None else start_s
            for outlet in self.outlets:
                outlet.publish(tick)
            waiting = self.opengaze.markers if self.opengaze else None
            markers = [waiting.popleft() for _ in range(len(waiting))] if waiting else []
            cells: Sequence[str | float] = ()
            if self.attention:
                attended = self.attention.update(tick.sample, live.tracker.profile)
                cells = attended.cells()
                if attended.hit and attended.dwell:
                    event = {
                        "time_s": round(time_s - start_s, 3),
                        "dwell": attended.hit.name,
                        "point_mm": cells[1:4],
                    }
                    print(json.dumps(event), flush=True)
                    markers.append((f"dwell {attended.hit.name}", time_s))
            for mark in self.marker_outlets:
                for marker in markers:
                    mark(*marker)
            if self.writer:
                text = MARKER_SEPARATOR.join(text for text, _ in markers)
                self.writer.write(replace(tick.sample, time_s=time_s - start_s), text, *cells)
