"""gazeline talk"""

from typing import Annotated, Literal

from typer import Option

from gazeline.cli.common import (
    ChooseOption,
    MirroredOption,
    ModelOption,
    ProfileOption,
    RotateOption,
    SetupOption,
    SourceOption,
    say,
)
from gazeline.cli.hands_free import announce_settings, run_supervised, tell_one
from gazeline.desktop import autostart


def talk(
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: ProfileOption = None,
    model: ModelOption = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    choose: ChooseOption = False,
    edit: Annotated[bool, Option("--edit", help="Only edit the phrases and the voice.")] = False,
    language: Annotated[
        Literal["en", "de", "fr", "es"] | None, Option(help="Only set the language.")
    ] = None,
    voices: Annotated[bool, Option("--voices", help="Only list the system's voices.")] = False,
    voice: Annotated[str | None, Option(help="Only set the voice; '' for the usual one.")] = None,
    rate: Annotated[
        int | None, Option(min=80, max=350, help="Only set the voice's words a minute.")
    ] = None,
    call_command: Annotated[
        str | None, Option(help="Only set a program that a call for help runs; '' for none.")
    ] = None,
    call_gesture: Annotated[
        bool | None,
        Option("--call-gesture/--no-call-gesture", help="Only set whether swinging eyes call."),
    ] = None,
    at_login: Annotated[
        bool | None,
        Option("--at-login/--not-at-login", help="Only set whether it starts at login."),
    ] = None,
    erase: Annotated[bool, Option("--erase", help="Only erase all that was typed.")] = False,
    call: Annotated[bool, Option("--call", help="Have it call for help, as a test.")] = False,
    quiet: Annotated[bool, Option("--quiet", help="End its call for help.")] = False,
    end: Annotated[bool, Option("--quit", help="End it.")] = False,
) -> None:
    """Call for help, say phrases and type sentences with the eyes."""
    from gazeline.app.remote import tell_running
    from gazeline.pointer import supervisor
    from gazeline.talk.memory import erase_history
    from gazeline.talk.settings import TalkSettings

    given: dict[str, object] = {"language": language, "voice": voice, "rate_wpm": rate}
    given |= {"call_command": call_command, "call_gesture": call_gesture}
    changes = {name: value for name, value in given.items() if value is not None}
    if changes:
        TalkSettings.load().with_changes(**changes).save()
        announce_settings()
    if at_login is not None:
        autostart.turn(at_login, "talk")
        say(f"{'Talk' if at_login else 'Neither Talk nor the pointer'} will start at login.")
    if voices:
        list_voices()
    if erase:
        tell_running("erase")
        erase_history()
        say("The sentences and the learned words are erased.")
    if edit and not tell_running("edit"):
        from gazeline.app.talk_editor import edit_talk

        edit_talk()
    is_told = tell_one({"call": call, "quiet": quiet, "quit": end})
    if is_told or changes or voices or erase or edit or at_login is not None:
        return
    if not supervisor.is_child() and tell_running("talk"):
        say("Gazeline was running already, and now shows Talk.")
        return
    run_supervised(
        with_pointer=False,
        source=source,
        setup=setup,
        profile=profile,
        model=model,
        mirrored=mirrored,
        rotate=rotate,
        choose=choose,
    )


def list_voices() -> None:
    from gazeline.desktop.voice import system_voices

    for voice in system_voices():
        print(f"{', '.join(voice.languages):<16}{voice.name}")
