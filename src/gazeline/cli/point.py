"""gazeline point"""

from typing import Annotated

from typer import Option

from gazeline.cli.common import (
    ChooseOption,
    MirroredOption,
    ModelOption,
    ProfileOption,
    RotateOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
    say,
)
from gazeline.cli.hands_free import announce_settings, run_supervised, tell_one
from gazeline.desktop import autostart
from gazeline.interact.settings import Settings


def point(
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
    choose: ChooseOption = False,
    at_login: Annotated[
        bool | None,
        Option("--at-login/--not-at-login", help="Only set whether it starts at login."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Only change a setting, such as dwell_s=1.2."),
    ] = None,
    panel: Annotated[bool, Option("--panel", help="Open the running pointer's window.")] = False,
    pause: Annotated[bool, Option("--pause", help="Pause the running pointer.")] = False,
    resume: Annotated[bool, Option("--resume", help="End its pause.")] = False,
    recentre: Annotated[bool, Option("--recentre", help="Have it recentre.")] = False,
    calibrate: Annotated[bool, Option("--calibrate", help="Have it calibrate again.")] = False,
    practice: Annotated[bool, Option("--practice", help="Have it run the practice.")] = False,
    press: Annotated[bool, Option("--press", help="Press its switch.")] = False,
    end: Annotated[bool, Option("--quit", help="End it.")] = False,
) -> None:
    """Move and click the pointer with the eyes."""
    if at_login is not None:
        autostart.turn(at_login)
        say(f"{'The pointer' if at_login else 'Neither the pointer nor Talk'} will start at login.")
    if assignments:
        Settings.load().with_changes(assignments).save()
        announce_settings()
    asked = {"panel": panel, "pause": pause, "resume": resume, "recentre": recentre}
    asked |= {"recalibrate": calibrate, "practice": practice, "press": press, "quit": end}
    if not (tell_one(asked) or assignments or at_login is not None):
        run_supervised(
            with_pointer=True,
            source=source,
            setup=setup,
            profile=profile,
            model=model,
            mirrored=mirrored,
            rotate=rotate,
            choose=choose,
        )
