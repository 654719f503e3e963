"""The hub: it feeds live samples and markers to every outlet, and calibrates on command."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from gazeline.core.picture import Size
from gazeline.movements.attention import Attended, Attention
from gazeline.personal.accuracy import Accuracy
from gazeline.personal.profile import Profile
from gazeline.recording.markers import Marker
from gazeline.serve.calibration import Calibration
from gazeline.signals.trust import Doubt, believed, doubt_about
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Tracker

log = logging.getLogger(__name__)
STRANGER_NAMED_AFTER = 30
MOST_EARLY_MARKERS = 1000


@dataclass(frozen=True, kw_only=True)
class Update:
    """One frame. Times are those of `time.perf_counter()`."""

    user: Sample
    """Only what can be trusted as the user's."""
    everyone: Sequence[Sample]
    """As they were tracked, for outlets that say whose each one is."""
    attended: Sequence[Attended]
    """For each of `everyone`."""
    frame_px: Size | None


class Outlet:
    """The hub calls one of these at a time, though not always from the same thread."""

    def publish(self, update: Update) -> None:
        pass

    def mark(self, marker: Marker) -> None:
        pass

    def calibrated(self, profile: Profile) -> None:
        pass

    def checked(self, accuracy: Accuracy) -> None:
        pass

    def close(self) -> None:
        pass


class Hub:
    """`step` belongs to the tracking thread. Any thread may mark, and drive `calibration`."""

    def __init__(self, tracker: Tracker, attention: Attention | None = None) -> None:
        self.tracker, self.calibration = tracker, Calibration(tracker)
        self.doubts: Counter[Doubt | None] = Counter()
        self._attention = attention
        self._outlets: list[Outlet] = []
        self._early_markers: deque[Marker] | None = deque(maxlen=MOST_EARLY_MARKERS)
        self._lock = threading.RLock()

    def add(self, outlet: Outlet) -> None:
        """It also gets the markers that a quick client gave before the first frame."""
        with self._lock:
            self._outlets.append(outlet)
            for marker in self._early_markers or ():
                outlet.mark(marker)

    def mark(self, text: str, time_s: float | None = None) -> None:
        """At once, whether or not frames are coming; by default at the present time."""
        marker = Marker(time_s=time.perf_counter() if time_s is None else time_s, text=text)
        with self._lock:
            if self._early_markers is not None:
                self._early_markers.append(marker)
            for outlet in self._outlets:
                outlet.mark(marker)

    def finish_check(self) -> Accuracy | None:
        """In place of `calibration.finish`, where it began as a check."""
        if accuracy := self.calibration.measure():
            with self._lock:
                for outlet in self._outlets:
                    outlet.checked(accuracy)
        return accuracy

    def step(self, tick: Tick) -> None:
        doubt = doubt_about(tick.sample, is_frozen=tick.is_frozen)
        self.doubts[doubt] += 1
        if doubt is Doubt.STRANGER and self.doubts[doubt] == STRANGER_NAMED_AFTER:
            log.warning("The face in view is not the user's. Calibrate to make it so.")
        update = Update(
            user=believed(tick.sample, doubt),
            everyone=tick.samples,
            attended=self._attend(tick),
            frame_px=tick.picture.size_px if tick.picture else None,
        )
        profile = self.calibration.see(tick)
        with self._lock:
            self._early_markers = None
            for outlet in self._outlets:
                outlet.publish(update)
                if profile:
                    outlet.calibrated(profile)

    def run(self, live: Iterable[Tick | Outage]) -> None:
        outage = None
        for item in live:
            if isinstance(item, Tick):
                self.step(item)
            elif item != outage:
                log.warning("%s Trying again.", item.reason)
            outage = item if isinstance(item, Outage) else None

    def close(self) -> None:
        """In the order of adding: a marker that a server has acknowledged reaches the rest."""
        with ExitStack() as closing:
            for outlet in reversed(self._outlets):
                closing.callback(self._close, outlet)

    def _close(self, outlet: Outlet) -> None:
        with self._lock:
            self._outlets.remove(outlet)
        outlet.close()

    def _attend(self, tick: Tick) -> list[Attended]:
        if self._attention is None or tick.is_frozen:
            return [Attended()] * len(tick.samples)
        attended = self._attention.of_each(tick.samples, self.tracker)
        for own in attended:
            if own.dwell and own.hit:
                whose = f" by person {own.person}" if self.tracker.people == "all" else ""
                self.mark(f"dwell {own.hit.name}{whose}", tick.time_s)
        return attended
