"""A looking experiment in PsychoPy: python psychopy_session.py p01 [CAMERA|VIDEO [PROFILE]]

Afterwards: gazeline analyse p01.csv --areas areas.csv -o results
"""

import sys

from psychopy import core, visual

import gazeline

TRIALS = [("cat", "dog"), ("dog", "cat")]

participant = sys.argv[1]
source = sys.argv[2] if sys.argv[2:] else 0
profile = sys.argv[3] if sys.argv[3:] else None
window = visual.Window(fullscr=True, units="norm", checkTiming=False)

with gazeline.Session(source, record=f"{participant}.csv", profile=profile) as session:
    width, height = session.screen_px
    dot = visual.Circle(window, size=(24 / width, 24 / height), fillColor="white")

    def show_dot(x: float, y: float) -> None:
        dot.pos = 2 * x / width - 1, 1 - 2 * y / height  # PsychoPy counts up from the middle
        dot.draw()
        window.flip()

    if profile is None:
        session.calibrate(draw=show_dot)
    print(session.validate(draw=show_dot).summary())
    for number, (left, right) in enumerate(TRIALS, 1):
        show_dot(width / 2, height / 2)
        session.wait_for_fixation((width / 2, height / 2), timeout_s=3)
        visual.TextStim(window, left, pos=(-0.5, 0)).draw()
        visual.TextStim(window, right, pos=(0.5, 0)).draw()
        window.callOnFlip(session.mark, f"trial {number} start left={left}")
        window.flip()
        core.wait(2)
        session.mark(f"trial {number} end")
window.close()
