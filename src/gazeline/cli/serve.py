"""gazeline serve"""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from gazeline.cli.choices import chosen_profiles, chosen_setup, usual_camera
from gazeline.cli.common import (
    ForceOption,
    MirroredOption,
    ModelOption,
    PeopleOption,
    ProfileOption,
    RotateOption,
    SceneOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
    say,
)
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output

LOOPBACK = "127.0.0.1"
Port = Annotated[int, Option(min=1, max=65535)]


def serve(
    source: SourceOption = None,
    opengaze: Annotated[
        bool, Option("--opengaze", help="Gazepoint's Open Gaze API, over TCP.")
    ] = False,
    port: Annotated[int, Option(min=0, max=65535, help="Open Gaze's port.")] = 4242,
    lsl: Annotated[bool, Option("--lsl", help="A Lab Streaming Layer stream.")] = False,
    optikey: Annotated[bool, Option("--optikey", help="Points for OptiKey, over UDP.")] = False,
    optikey_port: Port = 6666,
    opentrack: Annotated[
        bool, Option("--opentrack", help="Head pose for opentrack, over UDP.")
    ] = False,
    opentrack_port: Port = 4242,
    invert: Annotated[
        list[str] | None, Option(help="An opentrack axis to negate: x, y, z, yaw, pitch or roll.")
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on; any but loopback exposes the gaze.")
    ] = LOOPBACK,
    send_to: Annotated[str, Option(help="The host that gets the UDP datagrams.")] = LOOPBACK,
    latency_ms: Annotated[
        float,
        Option(
            min=0,
            max=2000,
            help="The camera's latency, taken off LSL's stamps and Open Gaze's ticks.",
        ),
    ] = 0,
    record: Annotated[
        Path | None,
        Option("--record", "--output", "-o", help="Also record to this CSV, with markers."),
    ] = None,
    save_profile: Annotated[
        Path | None, Option(help="Keep a client's calibration in this file.")
    ] = None,
    scene: SceneOption = None,
    dwell_s: Annotated[
        float, Option(min=0.1, max=60, help="How long a look at an object raises an event.")
    ] = 0.8,
    loop: Annotated[bool, Option("--loop", help="Play a video again and again.")] = False,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    people: PeopleOption = "user",
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
    force: ForceOption = False,
) -> None:
    """Track live, and feed experiments, assistive software or robots."""
    from gazeline.movements.attention import Attention
    from gazeline.recording.markers import markers_path
    from gazeline.recording.provenance import Provenance
    from gazeline.serve import udp
    from gazeline.serve.hub import Hub
    from gazeline.serve.opengaze.device import OpenGaze
    from gazeline.serve.recorder import DwellPrinter, ProfileSaver, Recorder
    from gazeline.serve.target_process import TargetProcess
    from gazeline.signals.trust import left_out_text
    from gazeline.sources.live import open_live
    from gazeline.sources.open import camera_named, open_source
    from gazeline.tracking.live import LiveTracking
    from gazeline.tracking.tracker import Tracker
    from gazeline.tracking.whole_source import camera_size

    if not (opengaze or lsl or optikey or opentrack or record or scene):
        raise GazelineError(
            "Name what to feed: --opengaze, --lsl, --optikey, --opentrack, --scene or --record."
        )
    is_camera = camera_named(source or "0") is not None
    profiles = chosen_profiles(profile, is_camera)
    tracker = Tracker(
        chosen_setup(setup, live=True), profiles, model, mirrored, people=people, rotate=rotate
    )
    camera = camera_named(source) if source else usual_camera(tracker.profile)
    source = str(camera.number if camera else source)
    if tracker.profile and camera is not None:
        tracker.profile.check_camera(camera)
    for path in (record, markers_path(record)) if record else ():
        check_output(path, [Path(source), setup, *profiles, scene], force)
    if save_profile:
        check_output(save_profile, [Path(source), setup, scene, record], force)
    if (opengaze or optikey) and not tracker.screen:
        raise GazelineError(
            "Screen points need the screen's size_px and size_mm: give --setup or --profile."
        )
    live = LiveTracking(tracker, open_live(camera or source, camera_size(tracker), loop))
    attention = Attention(scene, dwell_s, people) if scene else None
    with closing(Hub(tracker, attention)) as hub:
        ready = []
        if lsl:
            from gazeline.serve.lsl import LslStreams

            rate_hz = 30 if is_camera else open_source(source).rate_hz or 30
            hub.add(LslStreams(rate_hz, latency_ms / 1000, host))
            ready.append("LSL: streams Gazeline and GazelineMarkers.")
        if opengaze:
            device = OpenGaze(hub, host, port, latency_ms / 1000, TargetProcess())
            hub.add(device)
            ready.append(f"Open Gaze: listening on {host} port {device.port}.")
        if optikey and tracker.screen:
            hub.add(udp.OptiKey(send_to, optikey_port, tracker.screen))
            ready.append(f"OptiKey: sending to {send_to} port {optikey_port}.")
        if opentrack:
            hub.add(udp.OpenTrack(send_to, opentrack_port, invert or []))
            ready.append(f"opentrack: sending to {send_to} port {opentrack_port}.")
        if scene:
            hub.add(DwellPrinter())
        if save_profile:
            hub.add(ProfileSaver(save_profile, camera))
        if record:  # last, so that a port in use does not cost the file that was there
            hub.add(Recorder(record, Provenance.of(tracker, source), has_scene=bool(scene)))
        with suppress(KeyboardInterrupt):
            for line in ready:
                say(line)
            hub.run(live)
    if left_out := left_out_text(hub.doubts):
        say(left_out)
