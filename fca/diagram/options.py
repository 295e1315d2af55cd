"""What a diagram shows, and how it is labelled."""

from dataclasses import dataclass

from solver.runtime.errors import InputError

LAYOUTS = {"layered": "Layered", "additive": "Additive"}
LOWER_LABELS = {
    "auto": "Automatic",
    "names": "Object names",
    "counts": "Number of objects",
    "percent": "Share of objects",
    "stability": "Stability",
    "none": "Nothing",
}
TEXT_PERCENTS = (30, 400)


@dataclass(frozen=True)
class View:
    """`hidden` attributes are left out; `focus` shows only the neighbours of that intent."""

    layout: str = "layered"
    min_support: int = 0
    hidden: frozenset[str] = frozenset()
    focus: tuple[str, ...] | None = None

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

    def __post_init__(self) -> None:
        if self.below not in LOWER_LABELS:
            raise InputError(f"the lower labels must be one of {', '.join(LOWER_LABELS)}")
        if not TEXT_PERCENTS[0] <= self.text_percent <= TEXT_PERCENTS[1]:
            raise InputError("the text size must be from {}% to {}%".format(*TEXT_PERCENTS))
        if self.most_names < 1:
            raise InputError("a label must be allowed at least one name")
