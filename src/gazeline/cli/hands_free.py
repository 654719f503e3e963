"""What `gazeline point` and `gazeline talk` share."""

import math
import sys
from pathlib import Path

from msgspec.structs import replace

from gazeline.cli.choices import chosen_profile
from gazeline.cli.common import say
from gazeline.core.errors import GazelineError
from gazeline.interact.settings import Settings
from gazeline.personal import home
from gazeline.sources.open import camera_named

CRASHED = 70


def tell_one(asked: dict[str, bool]) -> bool:
    """Passes on the flag that is set to the running program. False if none is set."""
    words = [word for word, is_asked in asked.items() if is_asked]
    if len(words) > 1:
        raise GazelineError("Tell the running program one thing at a time.")
    if words:
        from gazeline.app.remote import tell_running

        if not tell_running(words[0]):
            raise GazelineError("Gazeline is not running.")
    return bool(words)


def announce_settings() -> None:
    from gazeline.app.remote import tell_running

    say("Changed." if tell_running("settings") else "Saved for the next start.")


def run_supervised(
    *,
    with_pointer: bool,
    source: str | None,
    setup: Path | None,
    profile: list[str] | None,
    model: str | None,
    mirrored: bool | None,
    rotate: int | None,
    choose: bool,
) -> None:
    from gazeline.desktop import backends
    from gazeline.pointer import supervisor

    if not supervisor.is_child():
        import PySide6  # noqa: F401  (a missing extra is an error, not a crash to retry)

        if choose:
            replace(Settings.load(), camera=None, camera_name=None).save()
        after_crash = backends.release_buttons if with_pointer else lambda: None
        most_crashes = math.inf if camera_named(source or "0") else 2
        sys.exit(supervisor.supervise(supervisor.own_command(), after_crash, most_crashes))
    supervisor.end_with_supervisor()
    try:
        from gazeline.app.hands_free import MonitorLost, run
        from gazeline.app.launch import Launch

        path = chosen_profile(profile, live=True)
        save_to = path or home.profile_path()
        run(Launch(source, setup, path, model, mirrored, save_to, rotate), with_pointer)
    except (GazelineError, ImportError) as error:
        say(f"gazeline: {error}")
        sys.exit(supervisor.REFUSED)
    except MonitorLost:
        sys.exit(CRASHED)
    except KeyboardInterrupt:
        sys.exit(0)
