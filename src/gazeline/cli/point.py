"""gazeline point"""

import math
import sys
from typing import Annotated

from typer import Option

from gazeline.cli.choices import chosen_profile
from gazeline.cli.common import (
    MirroredOption,
    ModelOption,
    ProfileOption,
    RotateOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
    say,
)
from gazeline.core.errors import GazelineError
from gazeline.personal import home
from gazeline.sources.open import camera_named

CRASHED = 70


def point(
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
    choose: Annotated[
        bool, Option("--choose", help="Choose the camera and the monitor again.")
    ] = False,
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
    from msgspec.structs import replace

    from gazeline.desktop import autostart, backends
    from gazeline.interact.settings import Settings
    from gazeline.pointer import supervisor

    asked = {"panel": panel, "pause": pause, "resume": resume, "recentre": recentre}
    asked |= {"recalibrate": calibrate, "practice": practice, "press": press, "quit": end}
    words = [word for word, is_asked in asked.items() if is_asked]
    if len(words) > 1:
        raise GazelineError("Tell the running pointer one thing at a time.")
    if at_login is not None:
        autostart.turn(at_login)
        say(f"The pointer will {'' if at_login else 'not '}start at login.")
    if assignments or words:
        from gazeline.app.remote import tell_pointer

        if assignments:
            Settings.load().with_changes(assignments).save()
            say("Changed." if tell_pointer("settings") else "Saved for the pointer's next start.")
        if words and not tell_pointer(words[0]):
            raise GazelineError("The pointer is not running.")
    if assignments or words or at_login is not None:
        return
    if not supervisor.is_child():
        import PySide6  # noqa: F401  (a missing extra is an error, not a crash to retry)

        if choose:
            replace(Settings.load(), camera=None, camera_name=None).save()
        sys.exit(
            supervisor.supervise(
                supervisor.own_command(),
                backends.release_buttons,
                math.inf if camera_named(source or "0") else 2,
            )
        )
    else:
        supervisor.end_with_supervisor()
        try:
            from gazeline.app.launch import Launch
            from gazeline.app.pointer import MonitorLost, run_pointer

            path = chosen_profile(profile, live=True)
            save_to = path or home.profile_path()
            run_pointer(Launch(source, setup, path, model, mirrored, save_to, rotate))
        except (GazelineError, ImportError) as error:
            say(f"gazeline: {error}")
            sys.exit(supervisor.REFUSED)
        except MonitorLost:
            sys.exit(CRASHED)
        except KeyboardInterrupt:
            sys.exit(0)
