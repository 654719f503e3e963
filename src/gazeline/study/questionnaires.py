"""NASA-TLX (Hart and Staveland, 1988) and the System Usability Scale (Brooke, 1996).

The scales, their order and their scoring are those instruments'. The wording is Gazeline's; a
study puts the published wording, or a translation, into its folder's questions.toml.
"""

from collections.abc import Sequence
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import read_record

TLX = {
    "tlx_mental": "How much thinking and concentration did the task take?",
    "tlx_physical": "How much did the task take out of your body and eyes?",
    "tlx_temporal": "How pressed for time did you feel?",
    "tlx_performance": "How well did you do at the task?",
    "tlx_effort": "How hard did you have to try, to do as well as you did?",
    "tlx_frustration": "How much stress, doubt or annoyance did you feel?",
}
SUS = {
    "sus_1": "I would be glad to use this system often.",
    "sus_2": "The system is more complicated than it needs to be.",
    "sus_3": "Using the system was easy.",
    "sus_4": "I would need a technician's help to use this system.",
    "sus_5": "The parts of the system work well together.",
    "sus_6": "The system behaves too inconsistently.",
    "sus_7": "Most people would pick this system up very fast.",
    "sus_8": "The system was very awkward to use.",
    "sus_9": "I was sure of myself while using the system.",
    "sus_10": "There was a lot to learn before I could start using the system.",
}


def wording(folder: Path) -> dict[str, str]:
    path = folder / "questions.toml"
    own = read_record(path, dict[str, str]) if path.exists() else {}
    if unknown := own.keys() - TLX.keys() - SUS.keys():
        raise GazelineError(f"{path}: there is no question {min(unknown)}.")
    return TLX | SUS | own


def tlx_score(ratings: Sequence[float]) -> float:
    """The unweighted ("raw") mean of six ratings from 0 to 100; for performance, 0 is perfect."""
    return sum(ratings) / len(TLX)


def sus_score(answers: Sequence[float]) -> float:
    """From 0 to 100, for ten answers from 1 to 5. The even items are worded negatively."""
    return 2.5 * (
        sum(answer - 1 for answer in answers[::2]) + sum(5 - answer for answer in answers[1::2])
    )
