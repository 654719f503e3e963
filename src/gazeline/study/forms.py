"""The questionnaires as pages of large buttons, for the gaze or the mouse."""

from collections.abc import Sequence
from dataclasses import replace

from gazeline.pointer.flow import Buttons, Flow, Stage, choose
from gazeline.pointer.view import Box, Button, View
from gazeline.study.questionnaires import SUS, TLX

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MAX_COMMENT_CHARACTERS = 2000
BACKSPACE = "\b"


def question(stage: Stage, title: str, text: str, answers: Sequence[tuple[str, str, str]]) -> View:
    """The answers lie in the lower part, so that reading the question chooses nothing."""
    width, height = stage.screen.size_px
    boxes = Box(0, 0.6 * height, width, 0.4 * height).grid(len(answers), 1)
    buttons = (
        Button(key, box, label, detail)
        for (key, label, detail), box in zip(answers, boxes, strict=True)
    )
    return View(backdrop=True, title=title, text=text, buttons=tuple(buttons))


def ask(stage: Stage, page: View) -> Flow[str]:
    """The button under the gaze as the page appears is not taken until the gaze has left it."""
    point = (yield page).point
    resting = next(
        (button.key for button in page.buttons if point and button.box.holds(point)), None
    )
    return (yield from choose(stage, page, spent=resting)) or ""


def rate(stage: Stage, key: str, text: str) -> Flow[int]:
    """TLX's 21 steps in two choices: roughly, then exactly."""
    title = f"Workload: {key.removeprefix('tlx_')}"
    ends = (
        {0: "Perfect", 100: "Failure"}
        if key == "tlx_performance"
        else {0: "Very low", 100: "Very high"}
    )
    while True:
        rough = int(
            (
                yield from ask(
                    stage,
                    question(
                        stage,
                        title,
                        text,
                        [(str(n), f"About {n}", ends.get(n, "")) for n in range(0, 101, 25)],
                    ),
                )
            )
        )
        near = [
            (str(n), str(n), ends.get(n, ""))
            for n in range(max(rough - 10, 0), min(rough + 10, 100) + 1, 5)
        ]
        exact = yield from ask(
            stage, question(stage, title, "And more exactly?", [*near, ("back", "Back", "")])
        )
        if exact != "back":
            return int(exact)


def comment(stage: Stage) -> Flow[str]:
    page = question(stage, "Any comments?", "", [("", "", ""), ("done", "Done", ""), ("", "", "")])
    done = Buttons(page.buttons[1:2], 2 * stage.settings.dwell_s)
    text = ""
    while True:
        moment = yield replace(
            page, text=text[-300:] or "Type them, or tell the experimenter.", buttons=done.shown
        )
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
        answers[key] = int(
            (
                yield from ask(
                    stage, question(stage, f"Statement {number} of {len(SUS)}", wording[key], scale)
                )
            )
        )
    answers["comment"] = yield from comment(stage)
    return answers
