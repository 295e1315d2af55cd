"""The first screen: the things that people come for, and the files that they had open."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QLabel

from gui.memory import RecentFile
from gui.page import Page
from gui.panels.notes import Notes
from gui.studio import Studio, project_name
from gui.theme import icon, themes
from gui.widgets.controls import button, explained
from gui.widgets.layout import STRETCH, card, column, holder, row
from gui.widgets.text import ElidedLabel, label
from solver.store.location import default_path

CONTENT_WIDTH = 1200
RECENT_SHOWN = 5
LONGEST_NAME = 24
NOTES_HEIGHT = 150
Where = tuple[str, str | None]
# Icon, heading, explanation, and each button with the arguments of `Studio.open`.
DOORS: tuple[tuple[str, str, str, dict[str, Where]], ...] = (
    (
        "model",
        "Watch hBOA",
        "See it learn which variables belong together, and what a bias from other instances saves.",
        {
            "Watch an example": ("solve", "watch"),
            "Test whether a bias helps": ("experiments", None),
        },
    ),
    (
        "solve",
        "Solve your own",
        "Bring an LP model, a MaxSAT, QUBO or graph file, or a function. Read the answer by name.",
        {"Solve an instance": ("solve", None), "Optimise a Python function": ("solve", "function")},
    ),
    (
        "experience",
        "Solve a series",
        "Each run on a related problem adds to a bias, and the next one costs less.",
        {
            "Run an example series": ("solve", "series"),
            "Manage runs and biases": ("experience", None),
        },
    ),
    (
        "advise",
        "Get advice",
        "Learn which algorithm suits your problem, and why, from rules found in benchmark results.",
        {"Ask the advisor": ("advise", None), "Race algorithms": ("experiments", "race")},
    ),
    (
        "lattice",
        "Find concepts",
        "Turn a table into a lattice and its rules, or complete one by answering questions.",
        {"Draw a concept lattice": ("lattice", None), "Explore attributes": ("explore", None)},
    ),
)


def _whereabouts(path: Path) -> str:
    """Commands never follow the window: a script would change its workspace unasked."""
    if path == default_path():
        return f"Commands use it too: {path}"
    return f'Commands use it when given --db "{path}"'


class HomePage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._pictures: dict[str, QLabel] = {}
        self._files: list[RecentFile] = []
        self._file_buttons = [
            button("", "Open it again", partial(self._reopen, place), "quiet")
            for place in range(RECENT_SHOWN)
        ]
        self._recent = holder(row(label("Recent:", "muted"), *self._file_buttons, STRETCH))
        purpose = (
            "A workbench that solves optimisation problems and learns from its runs. "
            "Begin below, or drop files anywhere on this window."
        )
        introduction = column(label("hBOA Studio", "title"), label(purpose, "muted"), spacing=4)
        doors = row(*((self._door(*door), 1) for door in DOORS), spacing=12)
        self.notes = Notes(studio)
        self.notes.setMaximumHeight(NOTES_HEIGHT)
        place = ElidedLabel(_whereabouts(studio.path), "muted")
        name = row(label(project_name(studio.path)[: 2 * LONGEST_NAME], "heading"), (place, 1))
        parts = introduction, doors, self._recent, column(name, self.notes)
        content = holder(column(*parts, spacing=20))
        content.setMaximumWidth(CONTENT_WIDTH)
        centred = row(STRETCH, (content, 100), STRETCH)
        self.setCentralWidget(holder(column(STRETCH, centred, STRETCH, margin=16)))
        self._draw_pictures()
        self._list_recent()
        themes.changed.connect(self._draw_pictures)
        studio.recent.changed.connect(self._list_recent)

    def receive(self, thing: object) -> None:
        self.notes.setFocus()

    def may_close(self) -> bool:
        return self.notes.may_close()

    def _list_recent(self) -> None:
        self._files = self.studio.recent.items()[:RECENT_SHOWN]
        self._recent.setVisible(bool(self._files))
        for place, one in enumerate(self._file_buttons):
            one.setVisible(place < len(self._files))
        for one, (_, path) in zip(self._file_buttons, self._files, strict=False):
            name = path.name if len(path.name) <= LONGEST_NAME else f"…{path.name[-LONGEST_NAME:]}"
            explained(one, str(path)).setText(name.replace("&", "&&"))

    def _reopen(self, place: int) -> None:
        self.studio.recent.chosen.emit(self._files[place])

    def _door(self, picture: str, heading: str, text: str, ways: dict[str, Where]) -> QFrame:
        self._pictures[picture] = QLabel()
        buttons = column(spacing=4)
        for (action, where), role in zip(ways.items(), ("primary", "quiet"), strict=True):
            tooltip = f"On the {where[0].title()} page"
            buttons.addWidget(button(action, tooltip, partial(self.studio.open, *where), role))
        words = (label(heading, "figure"), label(text, "muted", wrap=True))
        parts = column(self._pictures[picture], *words, STRETCH, buttons, spacing=12)
        return card(parts, margin=16)

    def _draw_pictures(self) -> None:
        for name, picture in self._pictures.items():
            picture.setPixmap(icon(name, themes.current.accent).pixmap(36))
