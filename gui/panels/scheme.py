"""The choice of how a bias groups its splits."""

from gui.widgets.controls import Dropdown

# Each is the categories of a `Scheme`, and whether its statistics are per variable.
SCHEMES = {
    "Distance, pooled": ("distance", False),
    "Distance, per variable": ("distance", True),
    "Weighted distance, pooled": ("weighted", False),
    "Weighted distance, per variable": ("weighted", True),
    "Strength, pooled": ("strength", False),
    "Strength, per variable": ("strength", True),
    "Your distance matrix, pooled": ("matrix", False),
    "Your distance matrix, per variable": ("matrix", True),
    "Each pair of variables": ("pair", True),
}
HELP = (
    "What splits are counted by. Pooled statistics carry over to other sizes and to shuffled "
    "instances; those per variable or pair suit only instances that share their structure. "
    "Weighted distance is shorter between variables that share more subfunctions, and strength "
    "between those that interact strongly."
)


def scheme_choice() -> Dropdown:
    return Dropdown(SCHEMES, HELP)


def scheme_words(categories: str, per_variable: bool) -> str:
    return next(words for words, scheme in SCHEMES.items() if scheme == (categories, per_variable))
