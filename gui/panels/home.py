"""The first screen: the three things that people come for."""

from functools import partial

from PySide6.QtWidgets import QFrame, QLabel

from gui.page import Page
from gui.studio import Studio
from gui.theme import icon, themes
from gui.widgets.controls import button
from gui.widgets.layout import STRETCH, card, column, holder, row
from gui.widgets.text import label

CONTENT_WIDTH = 980
# Icon, heading, explanation, button, and the arguments of `Studio.open`.
DOORS = (
    (
        "solve",
        "Solve",
        "Find the best solution of a spin glass, NK landscape, MaxSAT, max-cut or QUBO instance. "
        "Then learn a bias from the runs, and solve the next one faster.",
        "Solve an instance",
        ("solve", None),
    ),
    (
        "model",
        "Inspect a model",
        "Watch hBOA work out which variables depend on which: splits by distance, the dependency "
        "matrix and each variable's decision tree, generation by generation.",
        "Watch an example",
        ("solve", "inspect"),
    ),
    (
        "advise",
        "Get advice",
        "Learn which algorithm suits your function, and why, from rules that concept analysis "
        "finds in benchmark results.",
        "Ask the advisor",
        ("advise", None),
    ),
)
SIDE_DOORS = {
    "Manage runs and biases": "experience",
    "Test whether a bias helps": "experiments",
    "Draw a concept lattice": "lattice",
    "Explore attributes": "explore",
}


class HomePage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._pictures: dict[str, QLabel] = {}
        others = [
            button(text, f"Go to the {key.title()} page", partial(studio.open, key), "quiet")
            for text, key in SIDE_DOORS.items()
        ]
        introduction = column(
            label("hBOA Studio", "title"),
            label(
                "A workbench that solves optimisation problems and learns from its runs.", "muted"
            ),
            spacing=4,
        )
        doors = row(*((self._door(*door), 1) for door in DOORS), spacing=16)
        drop = label("Or drop files or a folder anywhere on this window.", "muted")
        content = holder(column(introduction, doors, row(*others, STRETCH), drop, spacing=24))
        content.setMaximumWidth(CONTENT_WIDTH)
        centred = row(STRETCH, (content, 100), STRETCH)
        self.setCentralWidget(holder(column(STRETCH, centred, STRETCH, margin=16)))
        self._draw_pictures()
        themes.changed.connect(self._draw_pictures)

    def _door(
        self, picture: str, heading: str, text: str, action: str, where: tuple[str, str | None]
    ) -> QFrame:
        self._pictures[picture] = QLabel()
        enter = button(action, text, partial(self.studio.open, *where), "primary")
        words = (label(heading, "figure"), label(text, "muted", wrap=True))
        parts = column(self._pictures[picture], *words, STRETCH, row(enter, STRETCH), spacing=12)
        return card(parts, margin=22)

    def _draw_pictures(self) -> None:
        for name, picture in self._pictures.items():
            picture.setPixmap(icon(name, themes.current.accent).pixmap(36))
