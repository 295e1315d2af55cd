"""The instances that come with the product, and the recipe that generates them."""

from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2] / "resources" / "examples"

# Each is a generator's kind, the first seed, how many, and its parameters.
RECIPES: list[tuple[str, int, int, dict[str, Any]]] = [
    ("spinglass", 1, 1, {"side": 20, "couplings": "gaussian"}),
    ("spinglass", 1, 4, {"side": 36, "couplings": "gaussian"}),
    ("nk", 1, 1, {"size": 500, "k": 5}),
    ("trap", 1, 1, {"size": 100, "k": 5}),
    ("maxsat", 1, 1, {"size": 22, "ratio": 8, "max_weight": 10}),
    ("vertexcover", 1, 1, {"size": 100}),
]


def example_files() -> list[Path]:
    """A spin glass to watch, larger ones to learn a bias from, and one of each other kind."""
    kinds = dict.fromkeys(kind for kind, *_ in RECIPES)
    return [path for kind in kinds for path in sorted(FOLDER.glob(f"{kind}-*.json"))]
