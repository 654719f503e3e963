"""The questionnaires as pages of large buttons, for the gaze or the mouse."""

from collections.abc import Sequence
from dataclasses import replace

from gazeline.interact.buttons import Buttons, button_at, choose
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, page
from gazeline.study.questionnaires import SUS, TLX

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MAX_COMMENT_CHARACTERS = 2000
BACKSPACE = "\b"
Answer = tuple[str, str, str]
"""A key, a label and a detail."""


def in_a_row(stage: Stage, answers: Sequence[Answer]) -> list[Button]:
    """In the lower part, so that reading the question chooses nothing."""
    width, height = stage.screen.size_px
    boxes = Box(0, 0.6 * height, width, 0.4 * height).grid(len(answers), 1)
    return [
        Button(key=key, box=box, label=label, detail=detail)
        for (key, label, detail), box in zip(answers, boxes, strict=True)
    ]


def ask(stage: Stage, title: str, text: str, answers: Sequence[Answer]) -> Flow[str]:
    """The button under the gaze as the page appears is not taken until the gaze has left it."""
    words, buttons = page(title, text), in_a_row(stage, answers)
    moment = yield words.plus(*buttons)
    resting = button_at(buttons, moment.point)
    key = yield from choose(stage, words, buttons, spent=resting.key if resting else None)
    return key or ""


def rate(stage: Stage, key: str, text: str) -> Flow[int]:
    """TLX's 21 steps in two choices: roughly, then exactly."""
    title = f"Workload: {key.removeprefix('tlx_')}"
    ends = (
        {0: "Perfect", 100: "Failure"}
        if key == "tlx_performance"
        else {0: "Very low", 100: "Very high"}
    )
    while True:
        quarters = [(str(n), f"About {n}", ends.get(n, "")) for n in range(0, 101, 25)]
        rough = int((yield from ask(stage, title, text, quarters)))
        near = [
            (str(n), str(n), ends.get(n, ""))
            for n in range(max(rough - 10, 0), min(rough + 10, 100) + 1, 5)
        ]
        exact = yield from ask(stage, title, "And more exactly?", [*near, ("back", "Back", "")])
        if exact != "back":
            return int(exact)


def comment(stage: Stage) -> Flow[str]:
    middle = in_a_row(stage, [("done", "Done", "")] * 3)[1]
    done = Buttons([middle], 2 * stage.settings.dwell_s)
    text = ""
    while True:
        words = page("Any comments?", text[-300:] or "Type them, or tell the experimenter.")
        moment = yield words.plus(*done.shown)
        for letter in moment.typed:
            if letter in "\r\n":
                return text.strip()
            text = text[:-1] if letter == BACKSPACE else (text + letter)[:MAX_COMMENT_CHARACTERS]
        if done.update(replace(moment, pressed=False)):
            return text.strip()


def fill_in(stage: Stage, wording: dict[str, str]) -> Flow[dict[str, str | float]]:
    answers: dict[str, str | float] = {}
    for key in TLX:
        answers[key] = yield from rate(stage, key, wording[key])
    scale = [(str(n), str(n), label) for n, label in enumerate(AGREEMENT, 1)]
    for number, key in enumerate(SUS, 1):
        title = f"Statement {number} of {len(SUS)}"
        answers[key] = int((yield from ask(stage, title, wording[key], scale)))
    answers["comment"] = yield from comment(stage)
    return answers
