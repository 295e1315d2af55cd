"""The families that names such as `work_n03_d09_E`, `x[3,9]` or `ship_Berlin_Paris` fall into."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from solver.tables.ordering import natural_key

Parts = tuple[str, ...]

_BRACKETED = re.compile(r"([^\[({]*?)_?((?:[\[({].*[\])}]))", re.DOTALL)
_BETWEEN_INDICES = re.compile(r"[,;]|[\])}][\[({]")
_PADDING = "_ '\"[](){}"
# A name is split at the first of these that it has, so that x_0.5_a keeps its 0.5.
_SEPARATORS = "_#$@|:,/ .-"
_NUMBERED = re.compile(r"(\D+)(\d+)")
_ALL_NUMBERED = re.compile(r"(?:\D+\d+)+")
# A table has this many names for each label of its longest index; a mere list has one.
_LEAST_NAMES_A_LABEL = 1.5
_FEWEST_NAMES = 4
# Two stems over the same indices are two things, as `on` and `start`; more are an index, as nurses.
_FEWEST_STEMS_OF_AN_INDEX = 3
# Stems have the same index if they share this much of its labels: a nurse may lack some days.
_SHARED_LABELS = 0.5
# A stem is compared with so many earlier ones, which keeps many thousands of them quick.
_MOST_COMPARISONS = 8


class Family(NamedTuple):
    name: str
    # The place of each member among all the names, and its label for each index.
    members: dict[int, Parts]

    @property
    def labels(self) -> list[set[str]]:
        return [set(column) for column in zip(*self.members.values(), strict=True)]


def families(names: Iterable[str], kinds: Sequence[object]) -> list[Family]:
    """Those with two indices or more, the largest first. Names of one kind may join as a table."""
    by_stem: dict[tuple[str, str], dict[int, Parts]] = defaultdict(dict)
    for place, name in enumerate(names):
        style, stem, indices = _split(name)
        if indices:
            by_stem[style, stem][place] = indices
    apart = [one for (_, stem), own in by_stem.items() for one in _by_length(stem, own)]
    joined = _joined([part for family in apart for part in _by_longer_stem(family)], kinds)
    found = filter(_is_a_table, map(_without_constants, joined))
    return sorted(found, key=lambda family: (-len(family.members), natural_key(family.name)))


def _split(name: str) -> tuple[str, str, Parts]:
    """How the name is written, its stem, and its indices."""
    if name[-1:] in "])}" and (found := _BRACKETED.fullmatch(name)):
        parts = _BETWEEN_INDICES.split(found[2])
        # Pyomo writes x(3_9).
        parts = parts if len(parts) > 1 else parts[0].split("_")
        return name[-1], found[1], tuple(part.strip(_PADDING) for part in parts)
    separator = next((mark for mark in _SEPARATORS if mark in name), "")
    first, *rest = [*filter(None, name.split(separator))] or [""] if separator else [name]
    if first.isdecimal():
        return separator, "", (first, *rest)
    if not _ALL_NUMBERED.fullmatch(first):
        return separator, first, tuple(rest)
    (stem, number), *others = _NUMBERED.findall(first)
    rest = [*map("".join, others), *rest]
    return separator, stem, (stem + number if rest else number, *rest)


def _by_length(stem: str, members: dict[int, Parts]) -> list[Family]:
    """A family for each number of indices, unless labels such as New_York explain the longer."""
    shortest = min(map(len, members.values()))
    if any(len(parts) > shortest for parts in members.values()):
        for glued in (_glued(members, length) for length in (shortest, 0)):
            if len(lengths := set(map(len, glued.values()))) == 1 and lengths != {1}:
                members = glued
                break
    by_length: dict[int, dict[int, Parts]] = defaultdict(dict)
    for place, parts in members.items():
        by_length[len(parts)][place] = parts
    return [Family(stem, own) for own in by_length.values()]


def _glued(members: dict[int, Parts], length: int) -> dict[int, Parts]:
    """In names of more parts than `length`, a word joins the neighbour that it always has."""
    before, after = defaultdict(set), defaultdict(set)
    for parts in members.values():
        for left, right in pairwise(("", *parts, "")):
            after[left].add(right)
            before[right].add(left)

    def glue(parts: Parts) -> Parts:
        labels = [parts[0]]
        for left, right in pairwise(parts):
            is_one = (left + right).isalpha() and 1 in (len(after[left]), len(before[right]))
            labels.append(f"{labels.pop()}_{right}" if is_one else right)
        return tuple(labels)

    return {at: glue(parts) if len(parts) > length else parts for at, parts in members.items()}


def _by_longer_stem(family: Family) -> Iterator[Family]:
    """is_open_3_4 and is_used_a_b are two families, since they have no label in common."""
    by_first: dict[str, dict[int, Parts]] = defaultdict(dict)
    first, *rest = family.labels
    if len(rest) > 1 and all(map(str.isalpha, first)):
        for place, parts in family.members.items():
            by_first[parts[0]][place] = parts[1:]
    own = [Family(f"{family.name}_{word}", members) for word, members in by_first.items()]
    counts = zip(*(map(len, one.labels) for one in own), strict=True)
    if any(sum(each) == len(labels) for each, labels in zip(counts, rest, strict=False)):
        for one in own:
            yield from _by_longer_stem(one)
    else:
        yield family


def _joined(apart: list[Family], kinds: Sequence[object]) -> Iterator[Family]:
    """Stems over the same indices become an index themselves: ada_mon_day, or make_3, stock_3."""
    groups: list[list[Family]] = []
    by_label: dict[object, list[tuple[list[set[str]], list[Family]]]] = defaultdict(list)
    for family in apart:
        labels, (place, parts) = family.labels, next(iter(family.members.items()))
        kind = len(parts), kinds[place] if len(parts) > 1 else None
        earlier = by_label[kind, parts[-1]][:_MOST_COMPARISONS]
        group = next((one for theirs, one in earlier if all(map(_are_alike, labels, theirs))), [])
        if not group:
            groups.append(group)
            for label in labels[-1]:
                by_label[kind, label].append((labels, group))
        group.append(family)
    for group in groups:
        if len(group) < (_FEWEST_STEMS_OF_AN_INDEX if len(group[0].labels) > 1 else 2):
            yield from group
            continue
        stems = [one.name for one in group]
        name = ", ".join(stems[:_FEWEST_STEMS_OF_AN_INDEX])
        yield Family(
            name + ", …" * (len(stems) > _FEWEST_STEMS_OF_AN_INDEX),
            {at: (one.name, *parts) for one in group for at, parts in one.members.items()},
        )


def _are_alike(labels: set[str], others: set[str]) -> bool:
    return len(labels & others) >= _SHARED_LABELS * max(len(labels), len(others))


def _without_constants(family: Family) -> Family:
    varies = [len(labels) > 1 for labels in family.labels]
    if all(varies):
        return family
    constants = [label for labels in family.labels if len(labels) == 1 for label in labels]
    kept = [index for index, is_kept in enumerate(varies) if is_kept]
    members = {at: tuple(parts[index] for index in kept) for at, parts in family.members.items()}
    return Family("_".join([family.name, *constants]), members)


def _is_a_table(family: Family) -> bool:
    sizes, count = [*map(len, family.labels)], len(family.members)
    return (
        len(sizes) > 1
        and count >= max(_FEWEST_NAMES, _LEAST_NAMES_A_LABEL * max(sizes))
        and len(set(family.members.values())) == count
    )
