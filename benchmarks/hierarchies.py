"""Hierarchical functions with uneven branching, weights and settings, and known optima."""

from typing import NamedTuple

import numpy as np


class Hierarchical(NamedTuple):
    size: int
    function: object
    optimum: float
    blocks: set


def nested(
    size,
    structure,
    day=0,
    branching=(2,),
    settings=2,
    spread=0.0,
    slope=0.0,
    ragged=False,
    opposite=True,
    overlap=0.0,
    idle=0,
):
    """Blocks of blocks. One earns its weight when its parts' symbols spell one of its words, and
    the number of that word is then its own symbol. A variable's symbol is its bit.

    `structure` decides the tree, and `day` flips variables, which moves the optimum. A block has
    `settings` words; with two they are `opposite`, or any. Weights are a block's size times a
    log-normal factor of deviation `spread`. With a `slope`, parts that spell no word earn that
    share of the weight at most, the more the nearer they are to a wrong word: a trap. A `ragged`
    tree has blocks whose parts are of different heights. An `overlap` of the lowest blocks also
    earn a bonus for agreeing with a variable of another. The last `idle` variables do nothing.
    """
    random = np.random.default_rng([structure, size])
    order = random.permutation(size)
    flips = np.random.default_rng([structure, day, 1]).integers(2, size=size)
    held, symbols = [frozenset([one]) for one in order.tolist()], [2] * size
    blocks, row = [], list(range(size - idle))
    while len(row) > 1:
        above = []
        while row:
            count = int(random.choice(branching))
            if len(row) == 1 or (ragged and len(row) > count and random.random() < 0.2):
                above.append(row.pop())
                continue
            parts, row = row[:count], row[count:]
            words = _words([symbols[part] for part in parts], settings, opposite, random)
            above.append(len(held))
            held.append(frozenset().union(*(held[part] for part in parts)))
            symbols.append(len(words))
            blocks.append((parts, words, len(held[-1]) * np.exp(spread * random.normal())))
        row = above
    best = {row[0]: 0}
    for number, (parts, words, _) in reversed(list(enumerate(blocks, size))):
        best |= zip(parts, next(w for w in words if words[w] == best[number]), strict=True)
    pairs = [
        (parts[0], int(random.integers(size - idle)))
        for parts, _, _ in blocks
        if parts[0] < size and random.random() < overlap
    ]

    def function(bits):
        x, total = (bits ^ flips)[order].tolist(), 0.0
        for parts, words, weight in blocks:
            word = tuple([x[part] for part in parts])
            x.append(words.get(word, -1))
            if x[-1] >= 0:
                total += weight
            elif slope and -1 not in word:
                shared = sum(a == b for a, b in zip(word, next(iter(words)), strict=True))
                total += slope * weight * (shared - 1) / (len(word) - 1)
        return total + sum(x[a] ^ x[b] == best[a] ^ best[b] for a, b in pairs)

    optimum = sum(weight for _, _, weight in blocks) + len(pairs)
    return Hierarchical(size, function, optimum, set(held[size:]))


def _words(symbols, count, opposite, random):
    if opposite and count == 2:
        first = random.integers(2, size=len(symbols))
        return {tuple(first.tolist()): 0, tuple((1 - first).tolist()): 1}
    words = {}
    while len(words) < count:
        word = tuple(random.integers(symbols).tolist())
        # Words one step apart would leave a part free, and so out of its block.
        if all(np.count_nonzero(np.not_equal(word, other)) > 1 for other in words):
            words[word] = len(words)
        elif random.random() < 0.1:
            words = {}
        if len(symbols) == 2 and min(symbols) == len(words):
            break
    return words


FAMILIES = {
    "opposite halves, as in HXOR": {},
    "uneven weights": {"spread": 1.0},
    "2 to 4 parts": {"branching": (2, 3, 4)},
    "2 to 4 parts, uneven weights and heights": {
        "branching": (2, 3, 4),
        "spread": 0.7,
        "ragged": True,
    },
    "traps of 3 to 5 parts": {"branching": (3, 4, 5), "slope": 0.9, "spread": 0.3},
    "three settings": {"branching": (3,), "settings": 3},
    "overlap": {"branching": (2, 3), "overlap": 0.5},
    "8 idle variables": {"branching": (2, 3), "idle": 8},
}
