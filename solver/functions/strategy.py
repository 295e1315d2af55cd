"""Which kind of move gets the next call."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from solver.functions import levels, recall, trend
from solver.functions.archive import Archive, Move, point_of, spins_of
from solver.functions.climbing import CallClimber
from solver.functions.contests import Contests
from solver.functions.models import Exploiter, ModelSolver
from solver.functions.probing import Prober
from solver.functions.squares import has_large_block
from solver.problems.hierarchy import GroupTree
from solver.problems.walsh import Expected, Terms
from solver.search.scheduler import Scheduler

# The shares of calls before any move has gained.
_SHARES = {"flip": 2.0, "drift": 2.0, "mutation": 1.2, "swap": 0.6, "kick": 1.5, "trend": 2.5}
# Probing's share while the function looks like a sparse sum: most calls, since it ends the search.
_PROBING_SHARE = 30.0
# Its share once it does not, in case that was bad luck.
_LEAST_PROBING_SHARE = 0.05
# Below this promise probing has failed, though it often recovers from a half.
_HOPEFUL_PROBING = 0.3
# The share for looking for a hierarchy, once probing has failed and nothing else gains.
_LOOKING_SHARE = 3.0
# Its share once a large block has been seen: most calls, as half a look is worthless.
_LOOKING_SHARE_WITH_BLOCK = 40.0
# Beside a hierarchy with more than this share, probing's falls in proportion.
_SHARE_BESIDE_PROBING = 8.0
# In calls a variable: with a smaller budget left, a hierarchy could not be learned and used.
_HIERARCHY_CALLS = 24
# In calls a variable: the first climb, or twice that while it rises. Probing needs a good base.
_FIRST_CLIMB_CALLS = 3
# In misses in a row a variable: the first climb is no longer rising.
_MISSES_ON_TOP = 0.4
# The loss that a wanderer accepts on average, as a share of a typical flip's.
_ACCEPTED_LOSS = 0.5
# A long move gives way to the others after this many calls, so that shares hold at small budgets.
_CALLS_A_TURN = 8
# A search that goes on for this many times the checks that remembered terms need has a target
# that they miss, so the other moves take over.
_CHECKS_BEFORE_DOUBT = 2
# What results call each kind of move; the rest are local search.
_METHODS = {
    "probe": "probing",
    "model": "model",
    "recall": "model",
    "trend": "regression",
    "contest": "regression",
    "groups": "hierarchy",
    "start": "start",
    "random": "sampling",
}


def method_of(kind: str) -> str:
    return _METHODS.get(kind, "local search")


class Strategy:
    """Starts come first; then remembered groups and terms, while they hold; a climb; all moves."""

    def __init__(
        self,
        archive: Archive,
        starts: Sequence[int],
        expected: Expected | None,
        solver: ModelSolver,
        remembered: GroupTree | None,
        favours: Mapping[str, float],
    ) -> None:
        """`favours` are by method: what a series has learned of their shares."""
        self._archive, self._expected, self._solver = archive, expected, solver
        self._starts = list(starts)
        self.scheduler = Scheduler[str](
            {kind: favours.get(method_of(kind), 1) for kind in (*_SHARES, *_METHODS)}
        )
        self.budget = math.inf
        self._trend = (
            trend.Trend(archive, expected) if archive.size <= trend.MAX_VARIABLES else None
        )
        self._contests = Contests(archive, self._trend) if archive.noisy else None
        self._climber: CallClimber | None = None
        self._climbing_since = 0
        self._wanderer: CallClimber | None = None
        self._wandered_from = -math.inf
        self._learner: Prober | recall.Recall | None = None
        self._exploiter: Exploiter | None = None
        # By kind: the long moves that have given way, each with its next point.
        self._paused: dict[str, list[tuple[Move, int]]] = defaultdict(list)
        self._levels = (
            levels.Levels(archive, remembered)
            if archive.size <= levels.MAX_VARIABLES and not archive.noisy
            else None
        )
        self._is_flat = True
        # Whether a large block has been seen, and the calls at the last look for one.
        self._has_block, self._looked_at = False, 0
        if expected and not archive.noisy:
            if not expected.terms.is_measured and starts:
                self._starts.insert(1, _consensus(expected.terms, starts[0]))
            if expected.terms.is_measured and len(expected.terms) <= recall.MAX_TERMS:
                self._learn_with(recall.Recall(archive, expected))

    @property
    def has_converged(self) -> bool:
        """The model's optimum has been called, and the model has kept predicting random calls."""
        is_solved = bool(self._exploiter and self._exploiter.is_spent)
        return is_solved and bool(self._learner and self._learner.is_exact) and not self._is_flat

    @property
    def knows_structure(self) -> bool:
        """More calls would add little to `terms`, or remembered groups have been confirmed."""
        learner = self._learner
        if self._levels and self._levels.has_recalled:
            return True
        if isinstance(learner, Prober):
            is_hopeless = learner.promise() < 0.1 and len(self._archive) > 10 * self._archive.size
            return is_hopeless or learner.evidence.is_settled
        return bool(learner and learner.is_believed) or len(self._archive) > 20 * self._archive.size

    def next_move(self) -> tuple[str, Move]:
        archive, learner = self._archive, self._learner
        self._is_flat = self._is_flat and len({*archive.values[:1], *archive.values[-512:]}) < 2
        if self._starts:
            return "start", _call(self._starts.pop(0))
        ascent = self._levels if archive.best_fitness > -math.inf else None
        # Asking for work may be what ends the recall.
        if ascent and ascent.is_recalling and ascent.runner.has_work() and ascent.is_recalling:
            return "groups", ascent.runner.move()
        if isinstance(learner, recall.Recall) and (
            learner.has_failed
            or learner.evidence.confirmations > _CHECKS_BEFORE_DOUBT * learner.evidence.needed
        ):
            self._learner = self._exploiter = learner = None
        if self._exploiter and self._exploiter.is_due(self.budget - len(archive)):
            return "model", self._exploiter.move()
        if isinstance(learner, recall.Recall):
            return "recall", learner.move()
        if archive.best_fitness == -math.inf or (self._is_flat and len(archive) % 16 > 7):
            # Where most points fail or tie, those with few ones or many are the likeliest not to.
            density = 0.5 if len(archive) < 3 else archive.random.beta(0.4, 0.6)
            return "random", _call(archive.random_point(density))
        if self._contests:
            return self._contests.next_move()
        climber = self._home()
        if climber.has_gains:
            return "flip", climber.gather()
        if not learner and (move := self._first_climb(climber)):
            return move
        return self._shared_move(climber)

    def _learn_with(self, learner: Prober | recall.Recall) -> None:
        self._learner, self._exploiter = learner, Exploiter(self._archive, learner, self._solver)

    def _home(self) -> CallClimber:
        archive, expected = self._archive, self._expected
        if not self._climber:
            losses = None
            if expected and not expected.terms.is_measured:
                losses = expected.terms.losses(spins_of([archive.best], archive.size))
            self._climber, self._climbing_since = CallClimber(archive, losses), len(archive)
        if archive.best_fitness > self._climber.fitness:
            self._climber.go_to(archive.best, archive.best_fitness)
        return self._climber

    def _first_climb(self, climber: CallClimber) -> tuple[str, Move] | None:
        """Single flips while they pay, and groups across a plateau. Probing begins after it."""
        archive = self._archive
        is_rising = not climber.is_on_top and climber.misses < _MISSES_ON_TOP * archive.size
        allowed = _FIRST_CLIMB_CALLS * archive.size * (2 if is_rising else 1)
        is_early = len(archive) < self._climbing_since + allowed
        idle = len(archive) - archive.improved_at
        if len(climber.plateau()) > 0.3 * archive.size:
            if idle < archive.size and archive.random.random() < 0.7:
                return "drift", climber.drift()
            is_early = is_early or idle < archive.size
        if not is_early:
            # Variables that are near to flipping come first, so that a part of the model pays.
            order = np.lexsort((archive.random.random(archive.size), climber.losses))
            hints = self._expected.terms if self._expected else None
            self._learn_with(Prober(archive, climber.point, order, climber.typical_loss(), hints))
        elif is_rising or not climber.is_tried.all():
            return "flip", climber.flip()
        return None

    def _shared_move(self, climber: CallClimber) -> tuple[str, Move]:
        moves: dict[str, Callable[[], Move]] = {}
        if not climber.is_on_top:
            moves["flip"] = climber.flip
        if len(climber.plateau()):
            moves["drift"] = climber.drift
        moves |= {"mutation": climber.mutate, "swap": climber.swap, "kick": self._wander}
        if self._trend:
            moves["trend"] = self._trend.move
        shares = {kind: _SHARES[kind] * self.scheduler.merit(kind) for kind in moves}
        prober = self._learner
        if isinstance(prober, Prober) and (prober.has_work or self._paused["probe"]):
            moves["probe"] = lambda: self._turn("probe", prober.move)
            # The longer nothing else has gained, the more a slim hope is worth.
            promise, archive = prober.promise(), self._archive
            patience = min((len(archive) - archive.improved_at) / (3 * archive.size), 5)
            shares["probe"] = max(
                _PROBING_SHARE * promise**3, patience * promise**0.5, _LEAST_PROBING_SHARE
            )
        ascent, size = self._levels, self._archive.size
        if ascent and isinstance(prober, Prober) and self.budget >= _HIERARCHY_CALLS * size:
            if self._should_look_for_block(prober):
                return "probe", self._look_for_block(climber)
            share = ascent.share(self._looking_share(prober))
            if share and (self._paused["groups"] or ascent.runner.has_work()):
                moves["groups"] = lambda: self._turn("groups", ascent.runner.move)
                shares["groups"] = share
            if "probe" in shares:
                shares["probe"] /= max(1, share / _SHARE_BESIDE_PROBING)
        kind = self.scheduler.choose(shares)
        return kind, moves[kind]()

    def _looking_share(self, prober: Prober) -> float:
        """None while the function looks like a sparse sum, which probing solves sooner."""
        if self._has_block:
            return _LOOKING_SHARE_WITH_BLOCK
        archive = self._archive
        patience = min((len(archive) - archive.improved_at) / (3 * archive.size), 1)
        return _LOOKING_SHARE * patience * max(1 - prober.promise() / _HOPEFUL_PROBING, 0)

    def _should_look_for_block(self, prober: Prober) -> bool:
        """Once; and at better points while probing is slow, as the calls grow by half."""
        if self._has_block or prober.order < 3 or len(self._archive) < 1.5 * self._looked_at:
            return False
        is_better = self._archive.improved_at > self._looked_at
        return is_better and (not self._looked_at or prober.promise() < 0.95)

    def _look_for_block(self, climber: CallClimber) -> Move:
        """Probing would meet a hierarchy's large blocks last, since a flip in them loses most."""
        self._looked_at = len(self._archive)
        ranked = [one for one in np.argsort(-climber.losses).tolist() if climber.losses[one] > 0]
        if (yield from has_large_block(climber.point, ranked)):
            self._has_block = True

    def _turn(self, kind: str, begin: Callable[[], Move]) -> Move:
        """A few calls of a long move."""
        paused = self._paused[kind]
        try:
            move, point = paused.pop() if paused else (new := begin(), next(new))
            calls = 0
            while calls < _CALLS_A_TURN:
                calls += point not in self._archive.fitness
                point = move.send((yield point))
        except StopIteration:
            return
        paused.append((move, point))

    def _wander(self) -> Move:
        """Iterated local search beside the best point, which accepts small losses."""
        archive, home = self._archive, self._home()
        if not self._wanderer or self._wandered_from != home.fitness:
            self._wanderer, self._wandered_from = home.copied(), home.fitness
        walker = self._wanderer.copied()
        yield from walker.kick(min(int(archive.random.zipf(2)), archive.size // 2 + 1))
        leeway = _ACCEPTED_LOSS * home.typical_loss() * archive.random.exponential()
        if walker.fitness >= archive.best_fitness:
            self._climber = self._wanderer = walker
        elif walker.fitness >= self._wanderer.fitness - leeway:
            self._wanderer = walker

    def hierarchy(self) -> GroupTree | None:
        return (self._levels.hierarchy() or None) if self._levels else None

    def terms(self) -> Terms | None:
        """The measured terms found so far, or else the trend's. Asking changes nothing."""
        terms = self._learner.terms() if self._learner else None
        if terms is not None and terms.is_measured:
            # Calls that all tie may have missed a needle.
            return replace(terms, is_exact=False) if self._is_flat else terms
        fitted, climber = self._trend.terms() if self._trend else None, self._climber
        if not climber:
            return fitted
        size = self._archive.size
        terms = fitted or Terms(size, [(one,) for one in range(size)], np.zeros(size))
        # The single terms take up the difference from the losses measured round the best point.
        spins = spins_of([climber.point], size)
        gaps = np.where(np.isfinite(climber.losses), climber.losses - terms.losses(spins), 0)
        weights = terms.weights.copy()
        weights[:size] += gaps * spins[0, :-1] / 2
        return Terms(size, terms.scopes, weights)


def _call(point: int) -> Move:
    yield point


def _consensus(terms: Terms, start: int) -> int:
    """A start, with the flips that the remembered trend favours there."""
    for _ in range(terms.size):
        losses = terms.losses(spins_of([start], terms.size))
        if losses.min() >= 0:
            break
        start ^= point_of(np.arange(terms.size) == losses.argmin())
    return start
