"""Clicking, dragging and scrolling."""

from gazeline.desktop.mouse import Mouse, MouseButton
from gazeline.interact.buttons import Buttons, button_at
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, View
from gazeline.pointer import palette
from gazeline.pointer.aiming import Aimed, aim

ARMED_FOR_S = 20.0
SCROLL_EVERY_S = 0.25
SCROLL_AFTER_S = 0.3


def click(
    stage: Stage, mouse: Mouse, aimed: Aimed, button: MouseButton = "left", count: int = 1
) -> None:
    mouse.click(aimed.point, button, count)
    stage.signal()
    if stage.settings.learn and aimed.glimpse and stage.tracker.learn(aimed.point, aimed.glimpse):
        stage.keep_profile()


def click_once(
    stage: Stage, mouse: Mouse, banner: str = "Click", button: MouseButton = "left", count: int = 1
) -> Flow[None]:
    aimed = yield from aim(stage, mouse, banner, patience_s=ARMED_FOR_S)
    if isinstance(aimed, Aimed):
        click(stage, mouse, aimed, button, count)


def drag(stage: Stage, mouse: Mouse) -> Flow[None]:
    start = yield from aim(stage, mouse, "Drag: look at what to take", patience_s=ARMED_FOR_S)
    if not isinstance(start, Aimed):
        return
    try:
        mouse.hold(start.point)
        end = yield from aim(stage, mouse, "Drag: look where to drop it", patience_s=ARMED_FOR_S)
        if isinstance(end, Aimed):
            mouse.move(end.point)
            yield View()  # programs need a moment to see the move before the release
    finally:
        mouse.release()


def scroll(stage: Stage, mouse: Mouse) -> Flow[None]:
    """The pointer stays on what is scrolled, while looks at two arrows turn the wheel."""
    place = yield from aim(
        stage, mouse, "Scroll: look at the page", patience_s=ARMED_FOR_S, fine=False
    )
    if not isinstance(place, Aimed):
        return
    mouse.move(place.point)
    (width, height), wide, high = stage.screen.size_px, stage.px(60), stage.px(20)
    arrows = tuple(
        Button(
            key=key,
            box=Box((width - wide) / 2, max(y - high, 0), wide, high),
            icon=key,
            reach=Box.around((width / 2, y), wide + stage.px(40), 2 * high + stage.px(40)),
        )
        for key, y in (("up", 0), ("down", height))
    )
    done = Buttons([palette.tab(stage, "Done", "close")], stage.settings.dwell_s)
    moment = yield View(*arrows, *done.shown)
    due_s = moment.time_s + SCROLL_AFTER_S
    while not done.update(moment):
        arrow = button_at(arrows, moment.point)
        if arrow is None:
            due_s = moment.time_s + SCROLL_AFTER_S
        elif moment.time_s >= due_s:
            mouse.backend.scroll(1 if arrow.key == "down" else -1)
            due_s = moment.time_s + SCROLL_EVERY_S
        moment = yield View(*arrows, *done.shown)
