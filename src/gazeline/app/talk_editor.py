"""A carer's window for Talk: the phrases, the language, the voice and the call's command."""

import subprocess

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
)

from gazeline.app import desktop
from gazeline.app.theme import ACCENT, STYLE
from gazeline.core.errors import GazelineError
from gazeline.core.files import read_text
from gazeline.desktop.voice import Voice, system_voices
from gazeline.talk import phrases
from gazeline.talk.settings import FASTEST_WPM, SLOWEST_WPM, TalkSettings

LANGUAGES = {"en": "English", "de": "Deutsch", "fr": "Français", "es": "Español"}


class TalkEditor(QDialog):
    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Gazeline: phrases and voice")
        self.setStyleSheet(STYLE)
        self.is_open = False
        self._speaker: Voice | None = None
        self.phrases, self.language, self.voice = QPlainTextEdit(), QComboBox(), QComboBox()
        self.rate = QSpinBox(minimum=SLOWEST_WPM, maximum=FASTEST_WPM, singleStep=10)
        self.command, self.gesture = QLineEdit(), QCheckBox("Swinging the eyes calls for help")
        self.problem = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.problem.setStyleSheet(f"color: {ACCENT};")
        self._lay_out()
        self._fill()

    def _lay_out(self) -> None:
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        buttons.accepted.connect(self.save)
        buttons.rejected.connect(self.reject)
        hear = QPushButton("Hear the voice", autoDefault=False)
        hear.clicked.connect(self._try_voice)
        buttons.addButton(hear, QDialogButtonBox.ButtonRole.ActionRole)
        form = QFormLayout(self)
        form.addRow(self.phrases)
        form.addRow("Language", self.language)
        form.addRow("Voice", self.voice)
        form.addRow("Words a minute", self.rate)
        form.addRow("A call also runs", self.command)
        for row in (self.gesture, self.problem, buttons):
            form.addRow(row)
        self.resize(680, 620)

    def _fill(self) -> None:
        self._settings, self._voices = TalkSettings(), []
        try:
            self._settings = TalkSettings.load()
            self._voices = system_voices()
        except GazelineError as error:
            self.problem.setText(str(error))
        settings = self._settings
        for code, name in LANGUAGES.items():
            self.language.addItem(name, code)
        self.language.setCurrentIndex(self.language.findData(settings.language))
        self.language.currentIndexChanged.connect(self._follow_language)
        self._follow_language()
        self.voice.setCurrentIndex(max(self.voice.findData(settings.voice), 0))
        self.rate.setValue(settings.rate_wpm)
        self.command.setText(subprocess.list2cmdline(settings.call_command))
        self.gesture.setChecked(settings.call_gesture)

    def _follow_language(self) -> None:
        code = self.language.currentData()
        self.voice.clear()
        self.voice.addItem("The usual one", "")
        for voice in self._voices:
            if voice.speaks(code) or voice.name == self._settings.voice:
                self.voice.addItem(voice.name, voice.name)
        if not self.phrases.document().isModified():
            try:
                self.phrases.setPlainText(read_text(phrases.path_in_use(code)))
            except GazelineError as error:  # and saving over it would lose it
                self.problem.setText(str(error))
                self.phrases.setEnabled(False)

    def _try_voice(self) -> None:
        speaker = self._speaker = self._speaker or Voice()
        code = self.language.currentData()
        speaker.choose(code, self.voice.currentData(), self.rate.value())
        speaker.say(next(iter(phrases.usual(code).values()))[0])

    def save(self) -> None:
        changes = {"language": self.language.currentData(), "voice": self.voice.currentData()}
        changes |= {"rate_wpm": self.rate.value(), "call_gesture": self.gesture.isChecked()}
        if self.command.text() != subprocess.list2cmdline(self._settings.call_command):
            changes["call_command"] = self.command.text()
        try:
            settings = self._settings.with_changes(**changes)
            if self.phrases.document().isModified():
                phrases.save(self.phrases.toPlainText())
            settings.save()
        except (GazelineError, OSError) as error:
            self.problem.setText(str(error))
        else:
            self.accept()

    def showEvent(self, event: QShowEvent) -> None:
        self.is_open = True

    def hideEvent(self, event: QHideEvent) -> None:
        self.is_open = False
        if self._speaker:
            self._speaker.close()
        self._speaker = None


def edit_talk() -> None:
    desktop.application()
    TalkEditor().exec()
