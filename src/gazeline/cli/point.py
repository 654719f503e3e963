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
from gazeline.sources.open import camera_index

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
    press: Annotated[bool, Option("--press", help="Press the running pointer's switch.")] = False,
    end: Annotated[bool, Option("--quit", help="End the running pointer.")] = False,
) -> None:
    """Move and click the pointer with the eyes."""
    from msgspec.structs import replace

    from gazeline.desktop import autostart, backends
    from gazeline.interact.settings import Settings
    from gazeline.pointer import supervisor

    is_camera = camera_index(source or "0") is not None
    if at_login is not None:
        autostart.turn(at_login)
        say(f"The pointer will {'' if at_login else 'not '}start at login.")
    elif press or end:
        from gazeline.app.pointer import tell_pointer

        if not tell_pointer(b"press" if press else b"quit"):
            raise GazelineError("The pointer is not running.")
    elif not supervisor.is_child():
        import PySide6  # noqa: F401  (a missing extra is an error, not a crash to retry)

        if choose:
            replace(Settings.load(), camera=None).save()
        sys.exit(
            supervisor.supervise(
                supervisor.own_command(), backends.release_buttons, math.inf if is_camera else 2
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
