"""Calls to the optimum of hierarchical functions, with default settings, cold and with a bias.

    python benchmarks/hierarchies.py classic|uneven|groups

The search was tuned on structures from 100 up; these are from 1.
"""

import runpy
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean

from solver import BlackBox, Experience, Settings, learn_bias, solve
from solver.problems.hierarchy import GroupTree

CLASSIC = Path(__file__).parents[2] / "shared" / "data" / "functions" / "hierarchical.py"
MOST_CALLS = 40_000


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


def classic_function(name, size, structure, day=0):
    function, optimum = runpy.run_path(CLASSIC)[name](size, structure, day)
    order, parts = np.random.default_rng(structure).permutation(size), 2 if name == "hiff" else 3
    widths = [parts**level for level in range(1, 9) if parts**level <= size]
    blocks = {frozenset(block) for width in widths for block in order.reshape(-1, width).tolist()}
    return Hierarchical(size, function, optimum, blocks)


def run(case, seed, bias=None, has_target=True, **settings):
    """Its result, its lesson, and the groups that it reports."""
    problem = BlackBox(size=case.size, function=case.function)
    target = case.optimum - 1e-7 if has_target else None
    settings = Settings(**{"seed": seed, "target": target, "max_calls": MOST_CALLS, **settings})
    result = solve(problem, settings, bias)
    arrays = result.findings.get("hierarchy")
    found = GroupTree.of_arrays(arrays, case.size).groups if arrays else ()
    return result, Experience.of(problem, result), {frozenset(one.variables) for one in found}


def compare(name, make, structures):
    """Days 0 and 1 are a series, and day 2 is run cold, with its bias and with another's."""
    biases, cold, rows, found = [], [], [], np.zeros(3)
    for structure in structures:
        first, lesson, _ = run(make(structure, 0), structure)
        _, second, _ = run(make(structure, 1), structure + 10, learn_bias([lesson]))
        biases.append(learn_bias([lesson, second]))
        cold.append(first)
    for place, structure in enumerate(structures):
        case, seed = make(structure, 2), structure + 20
        plain, _, groups = run(case, seed)
        warm, wrong = (run(case, seed, biases[at])[0] for at in (place, place - 1))
        control = run(case, seed, algorithm="ils", max_calls=plain.evaluations)[0]
        cold.append(plain)
        rows.append(
            [plain.evaluations, warm.evaluations, wrong.evaluations, control.best / case.optimum]
        )
        found += len(groups & case.blocks), len(case.blocks), len(groups - case.blocks)
    calls, (plain, warm, wrong, control) = [one.evaluations for one in cold], gmean(rows)
    print(
        f"| {name} | {np.median(calls):,.0f} | {max(calls):,} | {warm:,.0f} | {plain / warm:.1f}",
        f"| {wrong / plain:.2f} | {found[0] / found[1]:.0%} | {found[2] / len(rows):.1f}",
        f"| {control:.0%} | missed {sum(not one.reached for one in cold)}",
        flush=True,
    )


def classic():
    for name, size in ("hiff", 64), ("hiff", 128), ("hiff", 256), ("htrap", 81), ("htrap", 243):
        compare(f"{name} {size}", partial(classic_function, name, size), range(1, 5))


def uneven():
    for name, options in FAMILIES.items():
        size = 80 if "branching" in options else 64
        compare(name, partial(nested, size, **options), range(1, 5))


def groups():
    """HIFF 64's 60 blocks of 2 to 16 variables that a run reports, and groups that are no block."""
    for settings in ({}, {"has_target": False, "max_calls": 4000}):
        counts = []
        for structure in range(1, 11):
            case = classic_function("hiff", 64, structure)
            found = run(case, structure, **settings)[2]
            counts.append(
                (sum(len(one) <= 16 for one in found & case.blocks), len(found - case.blocks))
            )
        print(settings, counts, np.mean(counts, axis=0), flush=True)


if __name__ == "__main__":
    started = time.process_time()
    globals()[sys.argv[1]]()
    print(f"{time.process_time() - started:.0f} CPU seconds")
