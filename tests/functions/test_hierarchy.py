import hashlib
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from solver import AskTell, BlackBox, Experience, InputError, Settings, learn_bias, solve
from solver.experience.bias import Bias
from solver.functions.archive import Archive, bits_of
from solver.functions.levels import Levels
from solver.functions.linkage import split_gains
from solver.problems.hierarchy import Group, GroupTree


def tree(branching, structure=0, day=0, slope=0.0):
    """A block earns its size when its parts are whole and agree. A slope leads away from ones."""
    size = math.prod(branching)
    order = np.random.default_rng(structure).permutation(size)
    flips = np.random.default_rng([structure, day]).integers(2, size=size)

    def function(bits):
        symbols, total = (bits ^ flips)[order].astype(float), 0.0
        for parts in branching:
            ones = symbols.reshape(-1, parts).mean(axis=1)
            worths = np.where(ones % 1 == 0, 1, slope * (1 - ones))
            total += size / len(ones) * np.nansum(worths)
            symbols = np.where(ones % 1 == 0, ones, np.nan)
        return total

    blocks = {
        frozenset(block)
        for width in np.cumprod(branching)
        for block in order.reshape(-1, width).tolist()
    }
    names = [f"v{one}" for one in range(size)]
    return BlackBox(
        size=size, function=function, optimum=size * len(branching), names=names
    ), blocks


def groups_in(findings, size):
    found = (
        GroupTree.of_arrays(findings["hierarchy"], size).groups if "hierarchy" in findings else ()
    )
    return {frozenset(group.variables) for group in found}


def climbed(function, size, calls, seed=0, remembered=None):
    """The groups that this method alone finds."""
    archive = Archive(size, False, np.random.default_rng(seed))
    archive.add(0, function(np.zeros(size, int)))
    levels = Levels(archive, remembered)
    for _ in range(calls // 4):
        assert levels.runner.has_work()
        move, fitness = levels.runner.move(), None
        while (point := next_point(move, fitness)) is not None:
            if point not in archive.fitness:
                archive.add(point, function(bits_of(point, size).astype(int)))
            fitness = archive.fitness[point]
        if len(archive) > calls:
            break
    return {frozenset(group.variables) for group in levels.hierarchy().groups}


def next_point(move, fitness):
    try:
        return move.send(fitness)
    except StopIteration:
        return None


def test_the_score_is_the_bayesian_dirichlet_gain():
    def leaves(target, tested):
        kinds = target.max() + 1
        return sum(
            math.lgamma(kinds / 2)
            - math.lgamma(kinds / 2 + len(leaf))
            + sum(math.lgamma(0.5 + count) - math.lgamma(0.5) for count in np.bincount(leaf))
            for leaf in (target[tested == value] for value in set(tested))
        ) / math.log(2)

    rows = np.random.default_rng(0).integers([[2], [3], [4]], size=(3, 30))
    gains = np.array([[leaves(a, b) - leaves(a, 0 * b) for b in rows] for a in rows])
    assert split_gains(rows) == pytest.approx((gains + gains.T) / 2, abs=1e-3)


@pytest.mark.parametrize(
    ("branching", "slope", "workers"),
    [((2,) * 6, 0, 1), ((3, 3, 3, 3), 0.9, 6), ((3, 2, 3, 2, 2), 0, 1)],
)
def test_a_hierarchy_is_climbed_level_by_level(branching, slope, workers):
    problem, _ = tree(branching, slope=slope)
    result = solve(problem, Settings(max_calls=15_000, workers=workers))
    assert result.reached and len(groups_in(result.findings, problem.size)) > 10
    assert len({bytes(call.point) for call in result.calls.made}) >= result.evaluations - 4


def test_the_groups_are_the_true_blocks():
    found = others = 0
    for seed in range(4):
        problem, blocks = tree((2,) * 6, seed)
        groups = climbed(problem.function, 64, 2000, seed)
        found += sum(len(group) <= 16 for group in groups & blocks)
        others += len(groups - blocks)
    assert found >= 0.9 * 4 * 60 and others <= 3


def test_blocks_may_have_several_good_settings():
    words = {(0, 0, 0): 0, (1, 1, 0): 1, (0, 1, 1): 2}

    def function(bits):
        symbols = [words.get(tuple(block), -1) for block in bits.reshape(-1, 3).tolist()]
        pairs = zip(symbols[::2], symbols[1::2], strict=True)
        return sum((a >= 0) + (b >= 0) + (a == b >= 0) for a, b in pairs)

    groups = [climbed(function, 36, 4000, seed) for seed in range(3)]
    blocks = {frozenset(range(start, start + 3)) for start in range(0, 36, 3)}
    assert sum(len(blocks & found) for found in groups) >= 24


def hashed(bits):
    return int.from_bytes(hashlib.blake2b(bits.tobytes(), digest_size=4).digest()) / 2**32


@pytest.mark.parametrize(
    "function",
    [
        np.sum,
        lambda bits: bits @ np.sin(np.arange(32)),
        lambda bits: bits.sum() // 3,
        lambda bits: bits.sum() % 2,
        lambda bits: float(bits.all()),
        lambda bits: float(not bits.any()),
        hashed,
        lambda bits: float(hashed(bits) < 0.5),
        lambda bits: hashed(bits[:16]) + bits[16:].sum(),
    ],
)
def test_no_group_is_found_or_recalled_where_there_is_none(function):
    pairs = [(one, one + 1) for one in range(0, 32, 2)]
    remembered = GroupTree(32, tuple(Group(pair, (pair,)) for pair in pairs))
    assert not climbed(function, 32, 1500) and not climbed(function, 32, 600, 1, remembered)
    result = solve(BlackBox(size=32, function=function), Settings(max_calls=800))
    assert "hierarchy" not in result.findings


@pytest.fixture(scope="module")
def series():
    lessons, calls = [], []
    for day in range(2):
        problem, _ = tree((2,) * 6, day=day)
        result = solve(
            problem, Settings(max_calls=15_000), learn_bias(lessons) if lessons else None
        )
        lessons.append(Experience.of(problem, result))
        calls.append(result.evaluations)
    return Bias.from_dict(json.loads(json.dumps(learn_bias(lessons).to_dict()))), calls[0]


def test_remembered_groups_match_by_name_and_outlast_a_moved_optimum(series):
    bias, cold_calls = series
    problem, _ = tree((2,) * 6, day=7)
    order = np.random.default_rng(0).permutation(64)
    search = AskTell([*(problem.names[one] for one in order), "new"], bias=bias)
    while search.best != problem.optimum:
        for bits in search.ask(2):
            search.tell(bits, problem.function(bits[order.argsort()]))
    assert search.calls < cold_calls / 3
    assert "levels" in learn_bias([search.experience()]).kinds["hierarchy"].describe()


def test_groups_of_another_structure_are_dropped_after_a_few_calls(series):
    problem, blocks = tree((2,) * 6, structure=1)
    result = solve(problem, Settings(max_calls=300), series[0])
    assert groups_in(result.findings, 64) <= blocks
    assert {one.method: one.work for one in result.methods}["hierarchy"] <= 64 + 3 * 9


def test_the_groups_give_hboa_its_distances(series):
    priors = []

    def watch(point, optimiser):
        if optimiser._other:
            priors.append(optimiser._other.task)

    problem, blocks = tree((2,) * 6, day=3)
    settings = Settings(algorithm="hboa", max_calls=600)
    solve(replace(problem, optimum=None), settings, series[0], watch=watch)
    task = priors[0]
    assert task.settings.kappa and task.bias.splits.scheme.categories == "matrix"
    near = {frozenset(pair) for pair in np.argwhere(task.problem.distances == 1).tolist()}
    assert len(near & blocks) >= 28


@pytest.mark.parametrize("group", [[[0, 64], []], [[], []], [[0, 1], [[2]]], [[0, 1]]])
def test_damaged_groups_are_refused(series, group):
    data = series[0].to_dict()
    data["kinds"]["hierarchy"]["groups"].append(group)
    with pytest.raises(InputError, match="damaged"):
        Bias.from_dict(data)
