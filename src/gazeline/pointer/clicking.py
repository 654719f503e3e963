"""Clicking, dragging and scrolling."""

from dataclasses import replace

from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse, MouseButton
from gazeline.interact import gate
from gazeline.interact.flow import Flow, Moment, wait
from gazeline.interact.glancing import glance
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button, Ring, Tab, View
from gazeline.pointer.aiming import Aimed, aim

SHOWN_S = 0.2
DRAG_STEPS, DRAG_STEP_S = (0.02, 0.1, 0.4, 0.8, 0.98, 1.0), 0.06
SCROLL_EVERY_S, FIRST_SCROLL_STEPS = 0.25, 2
UNUSED_SCROLL_LAPSES_S, SCROLL_LAPSES_S = 15.0, 180.0


def learn_from(stage: Stage, aimed: Aimed) -> None:
    if aimed.rough:
        stage.confirm(aimed.point, aimed.rough)
    if aimed.glimpse and stage.tracker.learn(aimed.point, aimed.glimpse):
        stage.keep_profile()


def click(
    stage: Stage, mouse: Mouse, aimed: Aimed, button: MouseButton = "left", count: int = 1
) -> Flow[None]:
    mouse.click(aimed.point, button, count)
    stage.signal()
    learn_from(stage, aimed)
    yield from wait(View(Ring(aimed.point, 1)), SHOWN_S)


def click_once(
    stage: Stage, mouse: Mouse, label: str = "Click", button: MouseButton = "left", count: int = 1
) -> Flow[None]:
    if aimed := (yield from aim(stage, gate.tab(stage, label, is_on=True))):
        yield from click(stage, mouse, aimed, button, count)


def keep_clicking(stage: Stage, mouse: Mouse) -> Flow[None]:
    stop = gate.tab(stage, "Stop clicking", is_on=True)
    while aimed := (yield from aim(stage, stop, stops_at_tab=True)):
        yield from click(stage, mouse, aimed)


def drag(stage: Stage, mouse: Mouse) -> Flow[None]:
    """Both ends are picked before the button goes down, so giving up changes nothing."""
    start = yield from aim(stage, gate.tab(stage, "Drag from", is_on=True))
    if start is None:
        return
    end = yield from aim(stage, gate.tab(stage, "Drag to", is_on=True))
    if end is None:
        return
    yield from carry(mouse, start.point, end.point)
    stage.signal()
    learn_from(stage, start)


def carry(mouse: Mouse, start: Point, end: Point) -> Flow[None]:
    """Programs need to see a drag move. Cut short, it still ends where it was meant to."""
    try:
        mouse.hold(start)
        for share in DRAG_STEPS:
            yield from wait(View(), DRAG_STEP_S / 2)
            x, y = (start[n] + share * (end[n] - start[n]) for n in range(2))
            mouse.move((x, y))
        yield from wait(View(), DRAG_STEP_S)
    finally:
        mouse.move(end)
        mouse.release()


def scroll(stage: Stage, mouse: Mouse) -> Flow[None]:
    """The arrows come only after a look at the tab, so reading turns no wheel."""
    place = yield from aim(stage, gate.tab(stage, "Scroll what?", is_on=True), fine=False)
    if place is None:
        return
    mouse.move(place.point)
    settings, tab = stage.settings, gate.tab(stage, "Scroll", is_on=True)
    done = replace(tab, label="Done")
    arrows = [gate.key(stage, "up", "Up", "top"), gate.key(stage, "down", "Down", "bottom")]
    end_s = (yield View(tab)).time_s + UNUSED_SCROLL_LAPSES_S * settings.pace
    while True:
        at_tab = yield from gate.dwell_on(stage, tab, until_s=end_s)
        if at_tab.key is None:
            return
        places = {arrow.key: arrow.box.centre for arrow in arrows}
        seen = yield from glance(
            stage, View(done, *arrows), places, at_tab.moment, 0.75 * settings.dwell_s
        )
        if seen.key:
            (arrow,) = [arrow for arrow in arrows if arrow.key == seen.key]
            stage.confirm(arrow.box.centre, seen.moment)
            moment = yield from turn_wheel(stage, mouse, arrow, seen.moment)
            end_s = moment.time_s + SCROLL_LAPSES_S * settings.pace
        elif (yield from stays_on(stage, done, at_tab.moment)):
            return


def stays_on(stage: Stage, done: Tab, since: Moment) -> Flow[bool]:
    """Whether the very look that opened the arrows goes on for another dwell."""
    moment = yield View(done)
    start_s = moment.time_s
    while (progress := (moment.time_s - start_s) / stage.settings.dwell_s) < 1:
        if moment.stay and since.stay and moment.stay.number != since.stay.number:
            return False
        moment = yield View(replace(done, progress=progress))
    return moment.stay is not None


def turn_wheel(stage: Stage, mouse: Mouse, arrow: Button, moment: Moment) -> Flow[Moment]:
    """For as long as the gaze stays on the arrow."""
    direction, pace = (1 if arrow.key == "down" else -1), stage.settings.pace
    mouse.backend.scroll(FIRST_SCROLL_STEPS * direction)
    on_s, due_s = moment.time_s, moment.time_s + stage.settings.reaction_s / 2
    while moment.time_s - on_s < stage.settings.reaction_s / 2:
        moment = yield View(replace(arrow, is_lit=True))
        if gate.is_near(stage, arrow.box.centre, moment):
            on_s = moment.time_s
            if on_s >= due_s:
                mouse.backend.scroll(direction)
                due_s = on_s + SCROLL_EVERY_S * pace
    return moment
