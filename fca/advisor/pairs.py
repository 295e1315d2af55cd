"""The context of (problem, algorithm) pairs, its canonical basis and its confident rules."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.cases import Cases, Claim
from fca.advisor.features import FeatureTable, in_words
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.measures import Calls
from fca.advisor.performance.scores import PAPER_CLASSES, Scoring
from fca.advisor.rules import sentence
from fca.advisor.thresholds import conditions, meets
from fca.advisor.winners import context_of, generator, winners
from fca.context.context import Context, check_size
from fca.implications.background import ScaleBackground
from fca.implications.rules import Rule
from fca.lattice.lattice import Lattice, LatticeTooLarge, build_lattice, support_for
from solver.experiments.performance import PerformanceTable
from solver.runtime.progress import Progress

PAPER_FUNCTIONS = (1, 3, 16, 23)
PAPER_FEATURES = ("multimodality", "global_structure", "separability")
PAPER_KINDS = {
    "CMA-ESPLUSSEL": frozenset[str](),
    "PSO": frozenset[str](),
    "PSO-BFGS": frozenset(["hybrid"]),
    "simplex": frozenset(["deterministic"]),
}
MOST_PREMISES = 20_000
BASIS_CONCEPTS = 1_000_000
# A concept's cost grows with the pairs, so their product is limited too.
BASIS_WORK = 2_000_000_000

Columns = dict[str, np.ndarray]


def pair_context(knowledge: Knowledge, dimensions: Collection[int] | None = None) -> Context:
    return _Pairs(knowledge.select(dimensions=dimensions)).context()


def paper_context(table: PerformanceTable) -> Context:
    """The paper's example. Its performance classes were fitted to its printed implications."""
    table = table.select(list(PAPER_KINDS), PAPER_FUNCTIONS, [10])
    functions = BBOB_FEATURES.only(PAPER_FEATURES)
    knowledge = Knowledge(table, functions, PAPER_KINDS, Scoring(classes=PAPER_CLASSES))
    return _Pairs(knowledge, ordinal=False).context()


def paper_features() -> FeatureTable:
    """Where the paper starts to discover features: its four functions, and multimodality."""
    table = BBOB_FEATURES.only(["multimodality"])
    return replace(table, values={str(f): table.values[str(f)] for f in PAPER_FUNCTIONS})


def pair_basis(knowledge: Knowledge, progress: Progress | None = None) -> tuple[list[Rule], int]:
    """The canonical basis beyond the scales, or its best supported part and that part's support.

    Rules that predict performance come first, then others that conclude in it, then the rest.
    """
    pairs = _Pairs(knowledge)
    context, least = pairs.context(), 0
    background = ScaleBackground.of_scales(context, pairs.scales())
    most = min(BASIS_CONCEPTS, BASIS_WORK // max(context.shape[0], 1))
    try:
        rules = background.basis(progress=progress, max_concepts=most)
    except LatticeTooLarge as error:
        least = error.suggested_support
        rules = background.basis(min_support=least, progress=progress)
    results = pairs.of_results.keys()

    def order(rule: Rule) -> tuple[bool, bool, bool, int]:
        is_aside = results.isdisjoint(rule.conclusion)
        is_circular = not results.isdisjoint(rule.premise)
        return not rule.support, is_aside, is_circular, -rule.support

    return sorted(rules, key=order), least


def confident_rules(
    knowledge: Knowledge, min_support: int, min_confidence: float, progress: Progress | None = None
) -> list[Rule]:
    """Each result's most general premises: those about algorithms first, and the best results.

    A premise joins a concept of cases and one of algorithms, so the pairs that it covers are
    counted by two matrix products, without the lattice of pairs.
    """
    pairs, progress = _Pairs(knowledge), progress or Progress()
    first = _lattice(context_of(pairs.cases.labels.tolist(), pairs.of_cases), progress)
    second = _lattice(context_of(pairs.cases.algorithms, pairs.of_algorithms), progress)
    rows, columns = (each.extent_masks().astype(np.float32) for each in (first, second))
    covered = rows @ (pairs.cases.was_run @ columns.T)
    found = []
    for ladder in pairs.ladders:
        stronger = np.zeros(covered.shape, bool)
        for conclusion, holds in ladder.items():
            progress.check()
            counts = rows @ (holds @ columns.T)
            shares = counts.astype(float) / np.maximum(covered, 1)
            good = (counts >= max(min_support, 1)) & (shares >= min_confidence)
            implied = _under(first, good) | _under(second, good.T).T
            for at in zip(*np.nonzero(good & ~implied & ~stronger), strict=True):
                found.append((at, conclusion, int(counts[at]), float(shares[at])))
            stronger |= good
    words = [
        {concept: _generator(lattice, concept) for concept in {at[side] for at, *_ in found}}
        for side, lattice in enumerate((first, second))
    ]
    rules = [
        Rule(words[1][at[1]] + words[0][at[0]], (conclusion,), count, share)
        for at, conclusion, count, share in found
    ]
    turns = {name: at for at, name in enumerate(pairs.of_results)}

    def order(rule: Rule) -> tuple[bool, int, int]:
        is_general = pairs.of_algorithms.keys().isdisjoint(rule.premise)
        return is_general, turns[rule.conclusion[0]], -rule.support

    return sorted(rules, key=order)


def rule_text(rule: Rule) -> str:
    return sentence(rule.premise, in_words(rule.conclusion))


class _Pairs:
    """The attributes of cases, of algorithms, and of results (cases, algorithms)."""

    def __init__(self, knowledge: Knowledge, ordinal: bool = True) -> None:
        """With `ordinal`, an attribute is "at least" or "at most" a level; otherwise one level."""
        self.cases = cases = knowledge.cases
        self.of_cases = _case_attributes(cases, ordinal)
        kinds = [knowledge.kinds.get(name, frozenset()) for name in cases.algorithms]
        self.of_algorithms = {
            f"the algorithm is {kind}": np.array([kind in own for own in kinds])
            for kind in sorted(frozenset().union(*kinds))
        }
        for name in cases.algorithms:
            self.of_algorithms[f"the algorithm is {name}"] = np.array(cases.algorithms) == name
        self.ladders = _result_ladders(knowledge, ordinal)
        self.of_results = {name: holds for each in self.ladders for name, holds in each.items()}

    def scales(self) -> list[Columns]:
        """What goes together by its meaning: within a feature, an algorithm, and a result."""
        cases, of_features = self.cases, defaultdict[int, Columns](dict)
        for at, low, high in conditions(cases):
            values = np.append(cases.scales[at], np.nan)
            words = cases.words((at, low, high))
            of_features[at][words] = (low <= values) & (values <= high)
        of_results = {name: holds[cases.was_run] for name, holds in self.of_results.items()}
        return [*of_features.values(), self.of_algorithms, of_results]

    def context(self) -> Context:
        case, algorithm = np.nonzero(self.cases.was_run)
        check_size(len(case), len(self.of_cases) + len(self.of_algorithms) + len(self.of_results))
        columns = (
            {name: holds[case] for name, holds in self.of_cases.items()}
            | {name: holds[algorithm] for name, holds in self.of_algorithms.items()}
            | {name: holds[case, algorithm] for name, holds in self.of_results.items()}
        )
        labels = self.cases.labels.tolist()
        objects = [
            f"{self.cases.algorithms[one]} on {labels[other]}"
            for one, other in zip(algorithm, case, strict=True)
        ]
        return context_of(objects, columns, "Problems and algorithms")


def _case_attributes(cases: Cases, ordinal: bool) -> Columns:
    """With `ordinal`, sides of the thresholds that matter; otherwise single values."""
    values = [(at, x, x) for at, own in enumerate(cases.scales) if len(own) > 1 for x in own]
    return {
        cases.words(each): meets(cases.positions, each)
        for each in (conditions(cases) if ordinal else values)
    }


def _result_ladders(knowledge: Knowledge, ordinal: bool) -> list[Columns]:
    """Attributes for the results that occur. In a ladder, each follows from the one before."""
    cases = knowledge.cases
    ran = cases.was_run
    if isinstance(measure := knowledge.measure, Calls):
        classes, named = measure.scores.classes[:, knowledge.scored].T, knowledge.scoring.classes
        used = np.unique(classes[ran]).tolist()
        if not ordinal:
            return [{named[at].name: ran & (classes == at)} for at in used]
        claims = [Claim(named[at].meaning, named[at].denial, classes <= at) for at in used[:-1]]
    else:
        claims = [Claim("wins", "", winners(cases)), *reversed(cases.claims)]
    return [
        {f"the algorithm {each.words}": ran & each.holds for each in claims},
        {f"the algorithm {each.denial}": ran & ~each.holds for each in claims[::-1] if each.denial},
    ]


def _lattice(context: Context, progress: Progress) -> Lattice:
    return build_lattice(context, support_for(context, MOST_PREMISES, progress), progress=progress)


def _under(lattice: Lattice, marked: np.ndarray) -> np.ndarray:
    """For each row of concepts, whether an upper neighbour is marked."""
    under = np.zeros(marked.shape, bool)
    for upper, lower in lattice.covers.tolist():
        under[lower] |= marked[upper]
    return under


def _generator(lattice: Lattice, concept: int) -> tuple[str, ...]:
    context, intent = lattice.context, lattice.intent_masks(concept)
    return tuple(context.attributes[at] for at in generator(context.incidence, intent))
