"""What a carer does, from the panel or the command line. It takes effect between frames."""

import logging
import math
import queue
import time
from collections.abc import Callable
from functools import partial
from typing import Any, cast, get_args

from gazeline.app.panel import Handle, Panel, Status, Tending
from gazeline.app.talk_editor import TalkEditor
from gazeline.app.window import Window
from gazeline.core.errors import GazelineError
from gazeline.desktop.backends import is_wayland
from gazeline.interact.conductor import Command, Conductor
from gazeline.interact.positioning import mirror_image, what_is_seen
from gazeline.interact.settings import Settings
from gazeline.interact.view import View
from gazeline.pointer import settings_page
from gazeline.pointer.switch import Switch
from gazeline.sources.live import Outage
from gazeline.talk.conductor import step_with_call
from gazeline.talk.talking import Talk
from gazeline.tracking.observation import Tick

log = logging.getLogger(__name__)
STATUS_EVERY_S = 0.1
LEFT_ALONE_S = 45.0
"""Then the user has the screen back, though a carer has left a window open."""


class Controls:
    def __init__(self, conductor: Conductor, talk: Talk, window: Window) -> None:
        self._conductor, self._stage = conductor, conductor.stage
        self._talk, self._window = talk, window
        self._due: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._told_s = 0.0
        self._hand: object = (0, None)
        self._editor: TalkEditor | None = None
        self._tending = Tending()
        self.switch, self.panel = Switch(), Panel()
        self._handle = Handle(window.monitor, partial(self.hear, "panel"))
        self.panel.buttons["practice"].setEnabled("practice" in conductor.actions)
        self.panel.commanded.connect(self.hear)
        self.panel.changed.connect(self._change)
        if is_wayland():  # where a moved mouse cannot be noticed
            self.panel.showMinimized()
            self._tending.watch(self.panel)

    def hear(self, word: str) -> None:
        between_frames = {"settings": self._reload, "erase": self._erase}
        between_frames |= {"quiet": self._talk.call.end, "call": self._talk.call.begin}
        if word == "talk":
            self._tending.last_s = -math.inf
        if word in get_args(Command):
            self._due.put(partial(self._conductor.command, cast(Command, word)))
        elif word in between_frames:
            self._due.put(between_frames[word])
        elif word == "panel":
            self._due.put(self._conductor.close)
            self.panel.bring_up()
            self._tending.watch(self.panel)
        elif word == "edit":
            self._editor = self._editor if self._is_editing else TalkEditor()
            assert self._editor
            self._editor.accepted.connect(partial(self.hear, "settings"))
            self._editor.show()
            self._editor.activateWindow()
            self._tending.watch(self._editor)
        elif word == "press":
            self.switch.told.set()
        elif word == "quit":
            self._window.closed.set()

    @property
    def _is_editing(self) -> bool:
        return self._editor is not None and self._editor.is_open

    def _change(self, changes: dict[str, Any]) -> None:
        self._due.put(partial(settings_page.apply, self._stage, changes))
        self._due.put(self._conductor.close)

    def _reload(self) -> None:
        self._conductor.close()
        self._talk.reload()
        self._stage.use(Settings.load())

    def _erase(self) -> None:
        self._conductor.close()
        self._talk.erase()

    def step(self, tick: Tick | Outage) -> View:
        conductor, settings, hands = self._conductor, self._stage.settings, self._window.hands()
        while not self._due.empty():
            try:
                self._due.get()()
            except (GazelineError, OSError) as error:  # no reason to leave the user without
                log.warning("%s", error)
        if self.panel.is_open:
            self._tell_panel(tick)
        is_tended = time.monotonic() - self._tending.last_s < LEFT_ALONE_S
        is_in_the_way = conductor.covers_the_screen
        if (self.panel.is_open or self._is_editing) and is_tended and is_in_the_way:
            return self._talk.call.step(tick, hands) or View()
        view = step_with_call(conductor, self._talk, tick, self.switch.pressed(settings), hands)
        hand, self._hand = self._hand, (conductor.hand_moves, hands.cursor)
        if hand != self._hand and not (
            (self.panel.is_open and is_tended) or self._talk.call.is_under_way
        ):
            self._handle.wanted.emit(settings.tab_side)
        return view

    def _tell_panel(self, tick: Tick | Outage) -> None:
        if isinstance(tick, Outage):
            picture, words = None, tick.reason
        elif tick.picture and tick.time_s - self._told_s >= STATUS_EVERY_S:
            tracker, self._told_s = self._stage.tracker, tick.time_s
            picture, words = (
                mirror_image(tracker.upright(tick.picture)),
                what_is_seen(tick, tracker),
            )
        else:
            return
        settings, is_paused = settings_page.values_of(self._stage), self._conductor.is_paused
        self.panel.told.emit(
            Status(picture=picture, words=words, is_paused=is_paused, settings=settings)
        )
