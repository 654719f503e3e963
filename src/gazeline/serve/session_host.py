"""The process behind a `Session`: a hub that takes its commands from the script's pipe."""

import logging
import os
import pickle
import queue
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import Any, BinaryIO

from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.core.processes import private_stream
from gazeline.geometry.setup import Setup
from gazeline.personal.quality import USELESS_DEG
from gazeline.recording.markers import markers_path
from gazeline.recording.provenance import Provenance
from gazeline.serve.hub import Hub, Outlet, Update
from gazeline.serve.recorder import Recorder
from gazeline.serve.session import Options
from gazeline.sources.desktop import desktop_setup
from gazeline.sources.live import Outage, open_live
from gazeline.sources.open import camera_named
from gazeline.tracking.live import LiveTracking
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker, opened
from gazeline.tracking.whole_source import camera_size

MOST_WAITING = 100


class ToScript(Outlet, logging.Handler):
    """Sends on a thread of its own, so a script that is busy costs the recording nothing."""

    def __init__(self, pipe: BinaryIO) -> None:
        logging.Handler.__init__(self, logging.WARNING)
        self._waiting: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._write, args=[pipe], daemon=True)
        self._thread.start()

    def send(self, kind: str, content: object) -> None:
        self._waiting.put((kind, content))

    def publish(self, update: Update) -> None:
        if self._waiting.qsize() < MOST_WAITING:
            self.send("sample", update.user)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("warning", record.getMessage())

    def finish(self) -> None:
        self.send("end", None)
        self._thread.join()

    def _write(self, pipe: BinaryIO) -> None:
        with suppress(OSError), pipe:
            while (message := self._waiting.get())[0] != "end":
                pickle.dump(message, pipe)
                pipe.flush()


class Commands:
    def __init__(self, hub: Hub, script: ToScript) -> None:
        self._hub, self._script = hub, script
        self.is_over = threading.Event()
        self.failure: Exception | None = None

    def obey(self, pipe: BinaryIO) -> None:
        try:
            while (command := pickle.load(pipe))[0] != "close":
                self._do(*command)
        except Exception as error:  # a script that was killed leaves an EOFError
            self.failure = error
        finally:
            self.is_over.set()

    def _do(self, name: str, *given: Any) -> None:
        calibration = self._hub.calibration
        match name:
            case "mark":
                self._hub.mark(*given)
            case "begin":
                calibration.begin(*given)
            case "show":
                calibration.show(*given)
            case "cancel":
                calibration.cancel()
            case "finish":
                self._script.send("reply", calibration.finish(USELESS_DEG))
            case "finish check":
                self._script.send("reply", self._hub.finish_check())


def tracker_for(options: Options, is_camera: bool) -> Tracker:
    """Never the saved profile: a participant is seldom the machine's owner."""
    profiles, given = opened(options.profile), options.setup
    setup = given if isinstance(given, Setup) else Setup.load(given) if given else None
    if is_camera or not profiles:
        setup = desktop_setup(setup, guess_size=not profiles)
    return Tracker(setup, profiles, options.model, options.mirrored, rotate=options.rotate)


def first_frame(live: Iterator[Tick | Outage]) -> Tick:
    first = next(live)
    if isinstance(first, Outage):
        raise GazelineError(first.reason)
    return first


def until(is_over: threading.Event, live: Iterable[Tick | Outage]) -> Iterator[Tick | Outage]:
    for item in live:
        if is_over.is_set():
            return
        yield item


def host(pipe: BinaryIO, script: ToScript) -> None:
    options: Options = pickle.load(pipe)
    source, record = options.source, options.record
    camera = camera_named(source)
    tracker = tracker_for(options, is_camera=camera is not None)
    if camera and tracker.profile:
        tracker.profile.check_camera(camera)
    for path in (record, markers_path(record)) if record else ():
        check_output(path, options.files, options.force)
    live = iter(LiveTracking(tracker, open_live(camera or source, camera_size(tracker))))
    first = first_frame(live)  # nothing is overwritten until the source has proved usable
    with closing(Hub(tracker)) as hub:
        hub.add(script)
        if record:
            hub.add(Recorder(record, Provenance.of(tracker, str(source))))
        commands = Commands(hub, script)
        threading.Thread(target=commands.obey, args=[pipe], daemon=True).start()
        hub.step(first)
        script.send("reply", (first.time_s, tracker.screen, tracker.profile))
        hub.run(until(commands.is_over, live))
        script.send("no more frames", None)
        commands.is_over.wait()
        if commands.failure:
            raise commands.failure


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the script's, which then closes this
    script = ToScript(private_stream(1, "wb"))
    logging.getLogger("gazeline").addHandler(script)
    try:
        with suppress(EOFError):
            host(private_stream(0, "rb"), script)
    except GazelineError as error:
        script.send("failure", str(error).replace("add --force", "give force=True"))
    except OSError as error:
        script.send("failure", f"{error.filename or 'Error'}: {error.strerror or error}.")
    script.finish()
    os._exit(0)  # the commands' thread may be blocked in its pipe, which a usual exit would close


if __name__ == "__main__":
    main()
