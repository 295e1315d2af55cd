"""The natural order of words such as low, moderate and high, where they have one."""

import re
from collections.abc import Iterable

# Each line runs from lowest to highest; words joined by / stand at the same step.
_GRADED = (
    "none/no/zero/absent negligible/minimal/trace low/lo/weak/mild/minor/slight/light "
    "medium/med/mid/middle/moderate/average/intermediate/normal high/hi/strong/major/heavy/serious "
    "severe/urgent extreme/critical/maximal/blocker",
    "none/no micro tiny/mini small/little medium/med/mid/moderate/average/normal large/big "
    "huge/enormous giant/gigantic/massive",
    "none/no few some/several many/most all",
    "none/no partial/partly/some/somewhat/maybe full/fully/complete/total/yes",
    "xxs xs s m l xl xxl xxxl",
    "l m h",
    "never rarely/seldom/rare occasionally/sometimes/occasional often/frequently/frequent/common "
    "usually/mostly always",
    "terrible/awful/worst bad/poor fair/average/ok/okay/medium good great/excellent "
    "outstanding/best",
    "disagree neutral/undecided agree",
    "dissatisfied/unsatisfied neutral satisfied",
    "unlikely possible likely/probable certain",
    "negative neutral/zero positive",
    "freezing cold cool mild/temperate/moderate warm hot",
    "trivial easy/simple medium/moderate/normal hard/difficult/complex",
    "slow medium/moderate/normal fast/quick",
    "short medium/average/normal long/tall",
    "narrow/thin/shallow medium/normal wide/broad/thick/deep",
    "smooth medium/moderate rough/rugged",
    "sparse medium/moderate dense",
    "free cheap medium/moderate expensive",
    "near/close medium/middle far/distant",
    "early middle/mid late",
    "infant child young/youth/teen adult/middle-aged old/senior/elderly",
    "beginner/novice/basic intermediate advanced expert",
    "bronze silver gold platinum",
    "zero one two three four five six seven eight nine ten",
    "first second third fourth fifth",
    "false true",
    "lc nt vu en cr ew ex",  # the IUCN Red List
    "keine/kein niedrig/gering/schwach/klein mittel/mäßig hoch/stark/groß",
    "jan/january feb/february mar/march apr/april may jun/june jul/july aug/august "
    "sep/sept/september oct/october nov/november dec/december",
    "mon/monday tue/tuesday wed/wednesday thu/thursday fri/friday sat/saturday sun/sunday",
)
# How far a word's modifier pushes it away from the middle of its line, in steps.
_MODIFIERS = {
    "slightly": -0.3, "somewhat": -0.2, "rather": -0.1, "fairly": -0.1, "very": 0.2, "v": 0.2,
    "sehr": 0.2, "extra": 0.2, "x": 0.2, "strongly": 0.2, "highly": 0.2, "extremely": 0.3,
    "ultra": 0.3,
}  # fmt: skip
_LINES = [
    {word: step for step, words in enumerate(line.split()) for word in words.split("/")}
    for line in _GRADED
]
_MIDDLES = ("medium", "neutral", "possible", "mittel", "fair", "sometimes", "mild", "adult")
_MOST_GRADES = 30
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_NUMBERED = re.compile(r"(\D*)(\d{1,15})(\D*)")


def natural_order(words: Iterable[str]) -> list[str] | None:
    """The different words from lowest to highest, or None if only the user can say.

    >>> natural_order(["very high", "low", "Moderate"])
    ['low', 'Moderate', 'very high']
    >>> natural_order(["red", "green"]) is None
    True
    """
    distinct = list(dict.fromkeys(words))
    if len(distinct) < 2:
        return distinct
    orders = set()
    by_lines = ([_rank(word, line) for word in distinct] for line in _LINES)
    for ranks in (*by_lines, _numbers(distinct)):
        if None not in ranks and len(set(ranks)) == len(distinct):
            orders.add(tuple(word for _, word in sorted(zip(ranks, distinct, strict=True))))
    return list(orders.pop()) if len(orders) == 1 else None


def natural_key(name: str) -> list[str | int]:
    """It sorts x2 before x10."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def in_order(labels: Iterable[str]) -> list[str]:
    """Numbers by size, days and grades as they follow each other, and the rest by `natural_key`."""
    labels = sorted(labels)
    if all(map(_PLAIN_NUMBER.fullmatch, labels)):
        return sorted(labels, key=float)
    graded = natural_order(labels) if len(labels) <= _MOST_GRADES else None
    return graded or sorted(labels, key=natural_key)


def _rank(word: str, line: dict[str, int]) -> float | None:
    plain = word.strip().lower()
    if plain in line:
        return line[plain]
    parts = re.split(r"[\s_-]+", plain)
    if len(parts) != 2 or parts[1] not in line:
        return None
    first, step = parts[0], line[parts[1]]
    if first in line:  # "medium-high" lies between the two.
        return (line[first] + step) / 2 if abs(line[first] - step) == 1 else None
    middle = next((line[name] for name in _MIDDLES if name in line), max(line.values()) / 2)
    if first not in _MODIFIERS or step == middle:
        return None
    return step + _MODIFIERS[first] * (1 if step > middle else -1)


def _numbers(words: list[str]) -> list[float | None]:
    """Words that differ only in a whole number, such as "stage 2" and "stage 10"."""
    parts = [match.groups() for word in words if (match := _NUMBERED.fullmatch(word.lower()))]
    frames = {(before, after) for before, _, after in parts}
    if len(parts) < len(words) or len(frames) > 1 or parts[0][0].endswith(("-", "−", ".", ",")):
        return [None]
    return [int(number) for _, number, _ in parts]
