"""What a diagram shows, and how it is labelled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fca.diagram.order import RADIUS
from fca.diagram.text import FONTS
from solver.runtime.errors import InputError

LAYOUTS = {"auto": "Automatic", "layered": "Layered", "additive": "Additive"}
LOWER_LABELS = {
    "auto": "Automatic",
    "names": "Object names",
    "counts": "Number of objects",
    "percent": "Share of objects",
    "stability": "Stability",
    "none": "Nothing",
}
TEXT_PERCENTS = (30, 400)
NODE_PERCENTS = (30, 300)


@dataclass(frozen=True)
class View:
    """`hidden` attributes are left out, and `inner` ones are nested in the others.

    `focus` shows only the neighbours of that intent. Only the objects that have all of `zoom` and
    none of `without` count.
    """

    layout: str = "auto"
    min_support: int = 0
    hidden: frozenset[str] = frozenset()
    focus: tuple[str, ...] | None = None
    inner: frozenset[str] = frozenset()
    zoom: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    def renamed(self, new_names: Mapping[str, str]) -> "View":
        """An attribute that has no new name is dropped."""

        def now(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(new_names[name] for name in names if name in new_names)

        hidden, inner = frozenset(now(self.hidden)), frozenset(now(self.inner))
        view = replace(self, hidden=hidden, inner=inner, focus=self.focus and now(self.focus))
        return replace(view, zoom=now(self.zoom), without=now(self.without))

    def __post_init__(self) -> None:
        if self.layout not in LAYOUTS:
            raise InputError(f"the layout must be one of {', '.join(LAYOUTS)}")
        if self.min_support < 0:
            raise InputError("the least support cannot be negative")


@dataclass(frozen=True)
class Style:
    """`below` is what stands under the nodes. `most_names` limits the length of a label."""

    below: str = "auto"
    attributes: bool = True
    text_percent: int = 100
    most_names: int = 8
    black_and_white: bool = False
    font: str = "sans"
    node_percent: int = 100

    @property
    def radius(self) -> float:
        return RADIUS * self.node_percent / 100

    def __post_init__(self) -> None:
        if self.below not in LOWER_LABELS:
            raise InputError(f"the lower labels must be one of {', '.join(LOWER_LABELS)}")
        if not TEXT_PERCENTS[0] <= self.text_percent <= TEXT_PERCENTS[1]:
            raise InputError("the text size must be from {}% to {}%".format(*TEXT_PERCENTS))
        if self.most_names < 1:
            raise InputError("a label must be allowed at least one name")
        if self.font not in FONTS:
            raise InputError(f"the font must be one of {', '.join(FONTS)}")
        if not NODE_PERCENTS[0] <= self.node_percent <= NODE_PERCENTS[1]:
            raise InputError("the node size must be from {}% to {}%".format(*NODE_PERCENTS))
