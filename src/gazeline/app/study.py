"""`gazeline study run`: a participant's sitting, in a window."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from itertools import count

from gazeline.app import desktop
from gazeline.app.launch import Launch
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.interact.settings import Settings
from gazeline.interact.view import View
from gazeline.sources.live import Outage
from gazeline.study.outside import OutsideTracker
from gazeline.study.plan import Plan
from gazeline.study.results import Results
from gazeline.study.sitting import Sitting, make_systems
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker

CAMERALESS_RATE_HZ = 60
WITHOUT_CAMERA = ("mouse", "udp", "openface-nn-udp")


def clock() -> Iterator[Tick]:
    for frame in count():
        time.sleep(1 / CAMERALESS_RATE_HZ)
        yield Tick.blank(time.perf_counter(), frame)


def run_study(
    launch: Launch,
    plan: Plan,
    results: Results,
    participant: str,
    udp_port: int,
    uncalibrated_model: str | None = None,
) -> str:
    needs_camera = any(name.split(":")[0] not in WITHOUT_CAMERA for name in plan.systems)
    settings = launch.settings() if needs_camera else Settings.load()
    monitor = desktop.monitor_named(settings.monitor)
    stage = launch.stage(settings, monitor)
    tracker = stage.tracker
    plain = (
        Tracker(
            tracker.setup_for_calibration,
            None,
            uncalibrated_model,
            tracker.mirrored,
            rotate=tracker.rotate,
        )
        if uncalibrated_model
        else tracker
    )
    live = launch.live(stage) if needs_camera else None
    with ExitStack() as stack:
        outside = cache(lambda: stack.enter_context(closing(OutsideTracker(udp_port))))
        sitting = Sitting(
            stage, plan, results, participant, make_systems(plan, tracker, plain, outside)
        )
        window = Window(monitor, stage.screen.size_px, overlay=False)

        def step(tick: Tick | Outage) -> View | None:
            view = sitting.step(tick, window.hands())
            if live:
                live.tracker = stage.tracker
            return view

        show_while(window, live or clock(), step)
    return sitting.outcome()
