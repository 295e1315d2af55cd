"""Light and dark colours, for widgets and plots alike."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import resources

ICONS = Path(resources.__file__).parent / "icons"
ICON_PIXELS = 96


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    surface: str
    stripe: str
    border: str
    text: str
    muted: str
    # For marks that should recede; too faint for text.
    dim: str
    accent: str
    on_accent: str
    selection: str
    good: str
    bad: str
    # Okabe and Ito's set for colour-blind readers, adjusted to stand out from the surface.
    series: tuple[str, ...]

    def colour(self, index: int) -> str:
        return self.series[index % len(self.series)]


LIGHT = Theme(
    dark=False,
    window="#f3f5f8",
    surface="#ffffff",
    stripe="#f8f9fb",
    border="#d9dee6",
    text="#1c2430",
    muted="#5d6877",
    dim="#b4bcc8",
    accent="#0072b2",
    on_accent="#ffffff",
    selection="#dcecf7",
    good="#007a59",
    bad="#b84a00",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#3b4350"),
)
DARK = Theme(
    dark=True,
    window="#161a20",
    surface="#1f242c",
    stripe="#242a33",
    border="#363e4a",
    text="#e4e8ee",
    muted="#9aa5b4",
    dim="#596474",
    accent="#56b4e9",
    on_accent="#0d1620",
    selection="#27455c",
    good="#3cc79f",
    bad="#ff9452",
    series=("#56b4e9", "#e69f00", "#2fbf94", "#cc79a7", "#f0e442", "#e8762c", "#c3cad4"),
)


class _Themes(QObject):
    """Connect a widget's method to `changed` to repaint what the palette does not cover."""

    changed = Signal()
    current = LIGHT

    def apply(self, theme: Theme) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if theme is self.current and application.styleSheet():
            return
        if not application.styleSheet():
            application.setStyle("Fusion")
        self.current = theme
        application.setPalette(_palette(theme))
        template = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
        application.setStyleSheet(template.substitute(asdict(theme), icons=ICONS.as_posix()))
        self.changed.emit()


themes = _Themes()


def icon(name: str, colour: str | None = None) -> QIcon:
    """A line drawing from resources/icons, by default in the colour of muted text."""
    drawing = (ICONS / f"{name}.svg").read_text(encoding="utf-8")
    renderer = QSvgRenderer(
        drawing.replace("currentColor", colour or themes.current.muted).encode()
    )
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        renderer.render(painter)
    return QIcon(pixmap)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    colours = dict.fromkeys(texts, theme.text) | {
        role.Base: theme.surface,
        role.AlternateBase: theme.stripe,
        role.ToolTipBase: theme.surface,
        role.PlaceholderText: theme.muted,
        role.Highlight: theme.selection,
        role.Accent: theme.accent,
        role.Link: theme.accent,
    }
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for part, colour in colours.items():
        palette.setColor(part, QColor(colour))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.muted))
    return palette
