"""The canonical (Duquenne–Guigues) basis: the fewest implications from which all others follow."""

from collections.abc import Iterable

import numpy as np

from fca.context.context import Context
from fca.implications.lower_bound import basis_surely_exceeds
from fca.implications.packed import Rules
from fca.implications.rules import Rule
from fca.implications.search import PseudoIntentSearch
from fca.lattice import lower_bound
from fca.lattice.extents import similar_together
from fca.lattice.lattice import MAX_CONCEPTS, SUGGESTED_CONCEPTS, LatticeTooLarge, support_for
from fca.lattice.search import MAX_BYTES
from solver.runtime.bits import ONE, ZERO, lowest_bit, pack_rows
from solver.runtime.clock import work_time
from solver.runtime.errors import InputError
from solver.runtime.kernel import kernel
from solver.runtime.progress import Progress

MAX_IMPLICATIONS = 2_000_000


def canonical_basis(
    context: Context,
    background: Iterable[Rule] = (),
    min_support: int = 0,
    progress: Progress | None = None,
    max_concepts: int = MAX_CONCEPTS,
) -> Rules:
    """The implications that must be added to `background` so that all true ones follow.

    They come best supported first. `min_support` keeps those with at least so many objects, and
    visits only the iceberg. Past `max_concepts` it raises `LatticeTooLarge`.

    >>> birds = Context.from_sets({"duck": ["flies", "swims"], "penguin": ["swims"], "kiwi": []})
    >>> [str(rule) for rule in canonical_basis(birds)]
    ['flies → swims']
    """
    context, progress = Context.of(context), progress or Progress()
    started = work_time()
    # With frequent attributes first, a rare one fails early and stays failed.
    order = np.argsort(-context.incidence.sum(axis=0, dtype=np.int32), kind="stable")
    background = list(background)
    search = _prepare(context, background, order, min_support)
    most = min(MAX_IMPLICATIONS, MAX_BYTES // (context.shape[1] // 2 + 32))
    count = lower_bound.ConceptCountBound(context.incidence, min_support, max_concepts)
    # The bound is for the whole basis, and is worth its time only once that has grown large.
    bound_due = np.inf if background or min_support > 0 else most // 10
    while not search.finished:
        progress.report(f"Found {search.count:,} implications")
        search.advance(progress)
        too_many = search.count > most
        if search.count > bound_due:
            bound_due = np.inf
            too_many |= basis_surely_exceeds(context.incidence, most, progress)
        if too_many or search.intents > max_concepts or count.exceeds_limit(progress):
            excess = f"the lattice has more than {max_concepts:,} concepts"
            if too_many:
                excess = f"the basis has more than {most:,} implications"
            support = support_for(context, min(max_concepts, SUGGESTED_CONCEPTS), progress)
            raise LatticeTooLarge(excess, max_concepts, max(support, min_support + 1))
    premises, closures, supports = search.implications()
    sizes = np.bitwise_count(premises).sum(axis=1, dtype=np.int32)
    ranking = np.lexsort((sizes, -supports))
    premises, closures = (_renumbered(sets, ranking, order) for sets in (premises, closures))
    seconds = work_time() - started
    return Rules(context, premises, closures, supports[ranking], np.ones(len(ranking)), seconds)


def check_background(context: Context, rules: Iterable[Rule]) -> None:
    for rule in rules:
        if failing := rule.counterexamples(context):
            raise InputError(f'the background rule "{rule}" does not hold for "{failing[0]}"')


def _prepare(
    context: Context, rules: list[Rule], order: np.ndarray, min_support: int
) -> PseudoIntentSearch:
    check_background(context, rules)
    known = Rules.of(context, rules)
    premises = known.premise_masks()[:, order]
    closures = premises | known.conclusion_masks()[:, order]
    root = context.attribute_mask(known.closure(()))[order]
    incidence = context.incidence.take(order, axis=1)
    incidence = incidence[similar_together(incidence)]
    return PseudoIntentSearch(incidence, incidence, (premises, closures), root, min_support)


def _renumbered(sets: np.ndarray, rows: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The chosen rows, with attributes back in the context's order."""
    result = np.empty((len(rows), sets.shape[1]), np.uint64)
    _renumber(sets, rows, order, pack_rows(np.ones((1, len(order)), bool))[0], result)
    return result


@kernel
def _renumber(
    sets: np.ndarray, rows: np.ndarray, order: np.ndarray, full: np.ndarray, result: np.ndarray
) -> None:
    for index, row in enumerate(rows):
        # A premise that no object has concludes everything, which needs no renumbering.
        is_full = True
        for word in range(len(full)):
            is_full &= sets[row, word] == full[word]
        for word in range(len(full)):
            result[index, word] = full[word] if is_full else ZERO
        for word in range(0 if is_full else len(full)):
            members = sets[row, word]
            while members:
                attribute = order[64 * word + lowest_bit(members)]
                members &= members - ONE
                result[index, attribute >> 6] |= ONE << np.uint64(attribute & 63)
