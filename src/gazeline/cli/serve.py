"""gazeline serve"""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from gazeline.cli.choices import chosen_profile, chosen_setup
from gazeline.cli.common import (
    ForceOption,
    MirroredOption,
    ModelOption,
    ProfileOption,
    SceneOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
    say,
)
from gazeline.errors import GazelineError
from gazeline.files import check_output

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
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    threads: ThreadsOption = None,
    force: ForceOption = False,
) -> None:
    """Track live, and feed experiments, assistive software or robots."""
    from gazeline.api.live import LiveTracking
    from gazeline.api.tracking import camera_size
    from gazeline.app.target_process import TargetProcess
    from gazeline.geometry.scene import Scene
    from gazeline.movements import attention
    from gazeline.outputs import udp
    from gazeline.outputs.opengaze.device import OpenGaze
    from gazeline.outputs.recording import Provenance, note_calibration, recording_to
    from gazeline.outputs.serving import Serving
    from gazeline.personal.profile import Profile
    from gazeline.sources.live import open_live
    from gazeline.sources.open import camera_index, open_source
    from gazeline.tracker import Tracker

    if not (opengaze or lsl or optikey or opentrack or record or scene):
        raise GazelineError(
            "Name what to feed: --opengaze, --lsl, --optikey, --opentrack, --scene or --record."
        )
    source = source or "0"
    is_camera = camera_index(source) is not None
    profile_path = chosen_profile(profile, is_camera)
    if record:
        check_output(record, [Path(source), setup, profile_path, scene], force)
    if save_profile:
        check_output(save_profile, [Path(source), setup, scene, record], force)
    tracker = Tracker(chosen_setup(setup, live=True), profile_path, model, mirrored)
    if (opengaze or optikey) and not tracker.screen:
        raise GazelineError(
            "Screen points need the screen's size_px and size_mm: give --setup or --profile."
        )
    live = LiveTracking(tracker, open_live(source, camera_size(tracker), loop))
    serving = Serving(attention=attention.Attention(Scene.load(scene), dwell_s) if scene else None)

    def calibrated(made: Profile) -> None:
        if save_profile:
            made.save(save_profile)
        if record:
            note_calibration(record, made.quality)

    with ExitStack() as stack:
        if lsl:
            from gazeline.outputs.lsl import LslStreams

            rate_hz = 30 if is_camera else open_source(source).rate_hz or 30
            streams = LslStreams(rate_hz, latency_ms / 1000, host in (LOOPBACK, "localhost", "::1"))
            serving.outlets.append(streams)
            serving.marker_outlets.append(streams.mark)
            say("LSL: streams Gazeline and GazelineMarkers.")
        if opengaze:
            serving.opengaze = OpenGaze(
                tracker, host, port, latency_ms / 1000, TargetProcess(), calibrated
            )
            serving.outlets.append(stack.enter_context(closing(serving.opengaze)))
            say(f"Open Gaze: listening on {host} port {serving.opengaze.port}.")
        if optikey and tracker.screen:
            serving.outlets.append(
                stack.enter_context(closing(udp.OptiKey(send_to, optikey_port, tracker.screen)))
            )
            say(f"OptiKey: sending to {send_to} port {optikey_port}.")
        if opentrack:
            serving.outlets.append(
                stack.enter_context(closing(udp.OpenTrack(send_to, opentrack_port, invert or [])))
            )
            say(f"opentrack: sending to {send_to} port {opentrack_port}.")
        if record:
            columns = ["marker", *(attention.COLUMNS if scene else ())]
            serving.writer = stack.enter_context(
                recording_to(record, Provenance.of(tracker, source), columns)
            )
        with suppress(KeyboardInterrupt):
            serving.run(live)
