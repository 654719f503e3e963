"""`gazeline.Session`: what an experiment's script needs of a tracker."""

import math
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.core.points import Point
from gazeline.geometry.screen import WINDING_GRID, Screen
from gazeline.geometry.setup import Setup
from gazeline.personal.accuracy import CHECK_POINTS, Accuracy
from gazeline.personal.profile import MAX_LOOKS, Profile, expected_error_deg
from gazeline.serve.session_link import Link
from gazeline.serve.target_process import TargetProcess
from gazeline.signals.dwell import Dwell
from gazeline.tracking.sample import Sample

Draw = Callable[[float, float], object]
"""Shows a dot at x and y, in pixels from the screen's top left, and returns."""
REACTION_SHARE = 0.45
"""Of a dot's time, in which the eyes may still be on their way."""
FARTHEST_MARKER_S = 60
"""Beyond the recording. A time that is farther is of another clock."""
STALE_S = 0.5
LAST_FRAME_S = 0.1
ERRORS_ALLOWED, LEAST_RADIUS_DEG = 2.0, 3.0


@dataclass(frozen=True, kw_only=True)
class Options:
    source: int | str | Path
    record: Path | None
    setup: Setup | str | Path | None
    profile: Profile | str | Path | None
    model: str | Path | None
    mirrored: bool | None
    rotate: int | None
    force: bool

    @property
    def files(self) -> list[Path]:
        given = self.source, self.setup, self.profile, self.model
        return [Path(one) for one in given if isinstance(one, str | Path)]


class Session:
    """Tracks a camera, or a video at its own pace, in another process.

    It is running once it is made. Its times are those of the recording: seconds from the first
    frame. `force` lets `record` replace a file; the other arguments are as for `Tracker`.
    """

    def __init__(
        self,
        source: int | str | Path = 0,
        *,
        record: str | Path | None = None,
        setup: Setup | str | Path | None = None,
        profile: Profile | str | Path | None = None,
        model: str | Path | None = None,
        mirrored: bool | None = None,
        rotate: int | None = None,
        force: bool = False,
    ) -> None:
        options = Options(
            source=source,
            record=Path(record) if record else None,
            setup=setup,
            profile=profile,
            model=model,
            mirrored=mirrored,
            rotate=rotate,
            force=force,
        )
        self._link = Link()
        self._closing = weakref.finalize(self, self._link.close)
        try:
            self._start_s, self._screen, known = self._link.ask(options)
        except BaseException:
            self.close()
            raise
        self.profile: Profile | None = known
        self._error_deg = expected_error_deg(known)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Finishes the recording and ends the process. The script's end does so too."""
        self._closing()

    @property
    def time_s(self) -> float:
        return time.perf_counter() - self._start_s

    @property
    def screen_px(self) -> Size:
        return self._known_screen().size_px

    @property
    def latest(self) -> Sample:
        """The newest sample, with only the gaze that counts. It never waits.

        While no frames come, its status is `no_face`.
        """
        self._link.check()
        sample = self._link.sample
        assert sample and sample.time_s is not None
        age_s = time.perf_counter() - sample.time_s
        sample = replace(sample, time_s=sample.time_s - self._start_s)
        return sample.without_face() if age_s > STALE_S else sample

    def mark(self, text: object, time_s: float | None = None) -> float:
        """Records a marker, by default at this very moment, and returns its time."""
        time_s = self.time_s if time_s is None else float(time_s)
        if not -FARTHEST_MARKER_S < time_s < self.time_s + FARTHEST_MARKER_S:
            raise GazelineError(f"A marker cannot be at {time_s:g} s. Use the clock of time_s.")
        self._link.send(("mark", str(text), time_s + self._start_s))
        return time_s

    def calibrate(
        self,
        draw: Draw | None = None,
        points_px: Sequence[Point] | None = None,
        each_s: float = 1.5,
    ) -> Profile:
        """On twelve dots, by default in a window of Gazeline's. The largest face becomes the user.

        If it fails, it raises GazelineError and nothing has changed.
        """
        self._show_dots(draw, self._places(points_px, WINDING_GRID), each_s, is_check=False)
        outcome = self._link.ask(("finish",))
        if outcome.profile is None:
            raise GazelineError(f"The calibration failed: {outcome.reason}")
        self.profile, self._error_deg = outcome.profile, expected_error_deg(outcome.profile)
        for _ in range(3):  # the tracker takes the profile after its next frame
            self._next_sample(STALE_S)
        return outcome.profile

    def validate(
        self,
        draw: Draw | None = None,
        points_px: Sequence[Point] | None = None,
        each_s: float = 1.5,
    ) -> Accuracy:
        """Measures the error on five fresh dots. The recording keeps it, for `analyse`."""
        if self.profile is None:
            raise GazelineError("There is no profile to check. Calibrate first, or give profile=.")
        self._show_dots(draw, self._places(points_px, CHECK_POINTS), each_s, is_check=True)
        accuracy = self._link.ask(("finish check",))
        if accuracy is None:
            raise GazelineError("The check failed: the user's eyes were seen at too few points.")
        self._error_deg = accuracy.accuracy_deg
        return accuracy

    def wait_for_fixation(
        self,
        point_px: Point,
        radius_px: float | None = None,
        hold_s: float = 0.3,
        timeout_s: float = 10.0,
    ) -> bool:
        """True once the gaze has stayed near the point; False if the time, or a video, runs out.

        By default, near is within twice the measured error, and at least 3°.
        """
        screen, dwell, end_s = self._known_screen(), Dwell[bool](hold_s), self.time_s + timeout_s
        radius_deg = max(ERRORS_ALLOWED * self._error_deg, LEAST_RADIUS_DEG)
        while self._link.has_frames and (left_s := end_s - self.time_s) > 0:
            sample = self._next_sample(min(left_s, STALE_S))
            if sample and sample.screen_px and sample.origin_mm:
                near_px = radius_px or screen.span_px(radius_deg, sample.origin_mm)
                is_near = math.dist(sample.screen_px, point_px) <= near_px
                if dwell.update(sample.time_s or 0, is_near or None):
                    return True
        return False

    def _next_sample(self, timeout_s: float) -> Sample | None:
        link, before = self._link, self._link.sample
        return link.sample if link.wait_for(lambda: link.sample is not before, timeout_s) else None

    def _known_screen(self) -> Screen:
        if self._screen is None:
            raise GazelineError("The screen is unknown. Give setup=, with its size_px and size_mm.")
        return self._screen

    def _places(self, points_px: Sequence[Point] | None, usual: list[Point]) -> list[Point]:
        width, height = self.screen_px
        if points_px is None:
            return [(x * width, y * height) for x, y in usual]
        places = [(float(x), float(y)) for x, y in points_px]
        is_inside = all(0 <= x <= width and 0 <= y <= height for x, y in places)
        if not (0 < len(places) <= MAX_LOOKS and is_inside and max(map(max, places)) > 1):
            raise GazelineError(
                f"Give 1 to {MAX_LOOKS} points, in pixels from the top left of the screen, which "
                f"is {width}x{height}."
            )
        return places

    def _show_dots(
        self, draw: Draw | None, places: list[Point], each_s: float, is_check: bool
    ) -> None:
        if not 0.2 <= each_s <= 60:
            raise GazelineError(f"each_s is {each_s}; a dot may stay for 0.2 to 60 seconds.")
        with self._drawing(draw) as show_dot:
            self._link.send(("begin", is_check))
            try:
                for place in places:
                    if not self._link.has_frames:
                        raise GazelineError("The video has ended.")
                    show_dot(*place)
                    shown_s = time.perf_counter()
                    from_s, until_s = shown_s + REACTION_SHARE * each_s, shown_s + each_s
                    self._link.send(("show", place, from_s, until_s))
                    time.sleep(max(0, until_s - time.perf_counter()))
                time.sleep(LAST_FRAME_S)
            except BaseException:
                with suppress(GazelineError):
                    self._link.send(("cancel",))
                raise

    @contextmanager
    def _drawing(self, draw: Draw | None) -> Iterator[Draw]:
        if draw:
            yield draw
            return
        width, height = self.screen_px

        def in_window(x: float, y: float) -> None:
            if not window.show((x / width, y / height)):
                raise GazelineError("The window was closed, so nothing has changed.")

        with closing(TargetProcess()) as window:
            if not window.open():
                raise GazelineError(
                    "Gazeline's window needs a desktop and the app extra; or give draw=."
                )
            yield in_window
