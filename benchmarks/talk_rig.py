"""Talk in a closed loop with a user, on simulated time, and what is measured on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rig import Rig
from typing_errands import Writer, without_ending

from gazeline.interact.conductor import NO_HANDS
from gazeline.interact.stage import Stage
from gazeline.talk.conductor import TalkAlone, step_with_call
from gazeline.talk.outlets import Outlets
from gazeline.talk.talking import Talk

LONGEST_CHARACTER_S = 12.0


@dataclass
class Notes:
    """In place of the voice, the alarm or the keys."""

    events: list[str] = field(default_factory=list)
    trouble: str | None = None
    is_busy: bool = False

    def say(self, text: str) -> None:
        self.events.append(text)

    type = press = say

    def start(self) -> None:
        self.events.append("start")

    def stop(self) -> None:
        self.events.append("stop")

    def choose(self, *voice: object) -> None:
        """It has one voice."""

    def warm_up(self) -> None:
        """It is always ready."""

    def close(self) -> None:
        """It holds nothing open."""


def noted_talk(stage: Stage) -> Talk:
    return Talk(stage, Outlets(voice=Notes(), alarm=Notes(), typist=Notes()))


def start_talk(rig: Rig, is_alone: bool = True) -> Talk:
    """In the pointer's place, or only with its call for help above the pointer."""
    talk = noted_talk(rig.stage)
    if is_alone:
        rig.controller = TalkAlone(rig.stage, talk, quit=lambda: None)
    rig.conduct = lambda tick: step_with_call(rig.controller, talk, tick, False, NO_HANDS)
    return talk


def edit_distance(first: str, second: str) -> int:
    row = list(range(len(second) + 1))
    for count, sign in enumerate(first, 1):
        above, row = row, [count]
        for place, other in enumerate(second):
            row.append(min(above[place] + (sign != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def typing(rig: Rig, talk: Talk, messages: Sequence[str]) -> dict[str, float]:
    """From the first look at the keyboard to the last sentence spoken."""
    writer, said = Writer(rig.user), talk.outlets.voice.events
    rig.run(rig.user.until(lambda view: len(view.things) > 20, "keyboard"))
    rig.user.pace, misses_mm = rig.stage.settings.pace, []
    tick = rig.tick

    def measured_tick():
        made, is_settled = (
            tick(),
            0.3 < rig.eyes.time_s - rig.eyes.landed_s <= 0.3 + 1 / rig.eyes.rate_hz,
        )
        if made and is_settled and made.sample.screen_px and min(rig.eyes.at) >= 0:
            gaze = rig.stage.without_drift(made.sample.screen_px)
            misses_mm.append(math.dist(gaze, rig.eyes.at) / rig.stage.px(1))
        return made

    rig.tick = measured_tick
    spent_s = characters = errors = 0
    for message in messages:
        said.clear()
        spent_s += rig.run(writer.write(message), LONGEST_CHARACTER_S * (len(message) + 5))
        if talk.draft.text or not said:  # it gave up, and what there is counts as the final text
            said.append(talk.draft.finish())
            rig.controller.command("resume")
        final = without_ending(said[-1])
        characters += len(final)
        errors += edit_distance(final, without_ending(message))
    rig.tick = tick
    return {
        "wpm": round(characters / 5 / (spent_s / 60), 2),
        "character_error_rate": round(errors / sum(len(without_ending(m)) for m in messages), 4),
        "messages": len(messages),
        "false_calls": talk.outlets.alarm.events.count("start"),
        "error_mm": round(float(np.mean(misses_mm)), 1),
    }


def calls(rig: Rig, talk: Talk, count: int, off_mm: float = 100) -> list[float | None]:
    """The time from the wish to the sound. The eyes swing between the screen's sides until the
    countdown shows, with the gaze off in a new direction each time, and paused in every other."""
    times_s, eyes = [], rig.eyes
    width, height = rig.stage.screen.size_px
    for number in range(count):
        talk.call.end()
        rig.controller.command("pause" if number % 2 else "resume")
        turn = math.tau * number / count
        eyes.offset_mm = off_mm * math.cos(turn), off_mm * math.sin(turn)
        eyes.jump_to((width / 2, height / 2))
        rig.wait(6)
        talk.call.end()  # a gaze so far off may have rested on the button
        start_s, side = eyes.time_s, 0
        while not talk.call.is_sounding and eyes.time_s - start_s < 30:
            is_counting = any("Calling" in getattr(thing, "title", "") for thing in rig.view.things)
            if is_counting:
                eyes.look_at((width / 2, height / 2), "the countdown")
            elif eyes.due_s is None:
                side = 1 - side
                eyes.look_at((side * width, height / 2), side)
            rig.step()
        times_s.append(round(eyes.time_s - start_s, 1) if talk.call.is_sounding else None)
    eyes.offset_mm = 0.0, 0.0
    talk.call.end()
    return times_s
