"""When a bias helps: rules from its trials, each tested so that chance alone gives none."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fca.advisor.cases import Cases, Condition
from fca.advisor.discrete.bias_trials import Setting, Trial, stored_trials
from fca.advisor.discrete.shape import FEATURES
from fca.advisor.rules import sentence
from fca.advisor.thresholds import cuts_explaining, meets, sides
from solver.operations.speedups import Speedup, speedup
from solver.runtime.progress import Progress
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace

Verdict = Literal["helps", "hurts", "no clear effect", "too few instances"]

# Fewer instances give no rule, however many runs each has: the next instance is what matters.
FEWEST_INSTANCES = 4
# The chance that noise gives a family any rule or threshold, shared among all that are tried.
CHANCE = 0.05
# A smaller factor is not worth a rule, and may be the order in which a pair ran.
LEAST_SPEEDUP = 1.1
# A rule speaks for instances within this factor of one tried, in size, order and degree.
REACH = 2
_REACHED_FEATURES = 3
NEAR = "the bias remembers the solution of a like instance"
_VERDICTS: tuple[Verdict, ...] = ("helps", "hurts", "no clear effect", "too few instances")


@dataclass(frozen=True, eq=False)
class BiasRule:
    """What a bias did in one setting, on the instances that meet some conditions."""

    setting: Setting
    # Each with its words.
    conditions: dict[Condition, str]
    trials: tuple[Trial, ...]
    speedup: Speedup
    verdict: Verdict

    @property
    def premise(self) -> tuple[str, ...]:
        family, is_near = self.setting.family, self.setting.is_near
        words = self.conditions.values()
        return *[f"family is {family}"] * bool(family), *[NEAR] * is_near, *words

    @property
    def counts(self) -> Counter[str]:
        return Counter(map(outcome, self.trials))

    def is_about(self, bias: BiasRow) -> bool:
        """An experiment learns its own biases, and speaks for stored ones that were made alike."""
        if not self.setting.recipe:
            return self.setting.bias == bias.name
        kind, family, size = self.setting.recipe
        is_alike = bias.models and (bias.kind, bias.families) == (kind, [family] * bool(family))
        return bool(is_alike) and any(size / REACH <= own <= size * REACH for own in bias.sizes)

    def covers(self, features: Sequence[float]) -> bool:
        tried = np.array([trial.features[:_REACHED_FEATURES] for trial in self.trials])
        own = np.array(features[:_REACHED_FEATURES])
        is_near = (tried <= own * REACH) & (own <= tried * REACH) | np.isnan(tried) & np.isnan(own)
        is_met = all(meets(np.array(features), each) for each in self.conditions)
        return is_met and bool(is_near.all(axis=1).any())

    def facts(self) -> dict[str, Any]:
        own, counts = self.setting, self.counts
        return {
            "bias": own.bias,
            "algorithm": own.method,
            "kappa": own.kappa,
            "premise": self.premise,
            "verdict": self.verdict,
            "speedup": self.speedup.value,
            "interval": [self.speedup.low, self.speedup.high],
            **{name: counts[name] for name in ("helps", "ties", "hurts")},
            "text": str(self),
        }

    def __str__(self) -> str:
        own, counts, (value, low, high, _) = self.setting, self.counts, self.speedup
        who = f"{bias_words(own)} at κ = {own.kappa:g}" if own.kappa else bias_words(own)
        if self.verdict == "too few instances":
            conclusion = (
                f"it is too early to say whether {who} helps {own.method}: "
                f"a rule needs {FEWEST_INSTANCES} instances that it has not seen"
            )
        elif self.verdict == "no clear effect":
            conclusion = f"{who} changes {own.method} by no more than noise (speedup {value:.2f})"
        else:
            if self.verdict == "hurts":
                value, low, high = 1 / value, 1 / high, 1 / low
            conclusion = (
                f"{who} makes {own.method} {value:.2f} times as "
                f"{'fast' if self.verdict == 'helps' else 'slow'}{' in calls' * own.counts_calls} "
                f"(95% interval {low:.2f} to {high:.2f})"
            )
        sizes = sorted(trial.features[0] for trial in self.trials)
        ends = " to ".join(dict.fromkeys(f"{size:,.0f}" for size in (sizes[0], sizes[-1])))
        return (
            f"{sentence(self.premise, conclusion)} On {len(sizes):,} "
            f"instance{'s' * (len(sizes) > 1)} of {ends} variables it helped on "
            f"{counts['helps']:,}, tied on {counts['ties']:,} and hurt on {counts['hurts']:,}."
        )


def bias_words(setting: Setting) -> str:
    return setting.bias if setting.recipe else f"“{setting.bias}”"


def outcome(trial: Trial) -> str:
    return "ties" if trial.is_tie else "helps" if trial.gain > 0 else "hurts"


def bias_rules(
    workspace: Workspace, name: str | None = None, progress: Progress | None = None
) -> list[BiasRule]:
    """When biases help, by the workspace's paired runs and experiments; the greatest help first.

    Args:
        workspace: holds the runs, the experiments and the biases.
        name: give only the rules about this stored bias.
        progress: takes reports, and can cancel.

    Example:
        for rule in bias_rules(Workspace(), "rings"):
            print(rule.verdict, rule)
    """
    bias = None if name is None else workspace.biases.row(name)
    rules = learn_rules(stored_trials(workspace, None, progress))
    return [rule for rule in rules if bias is None or rule.is_about(bias)]


def learn_rules(trials: Iterable[Trial]) -> list[BiasRule]:
    settings: dict[Setting, list[Trial]] = defaultdict(list)
    for trial in trials:
        settings[trial.setting].append(trial)
    parts = [part for own in settings.values() for part in _parts(own, {})]
    tests = Counter(own[0].setting.family for _, own in parts if len(own) >= FEWEST_INSTANCES)
    rules = [_judged(conditions, own, tests[own[0].setting.family]) for conditions, own in parts]
    return sorted(rules, key=lambda rule: (_VERDICTS.index(rule.verdict), -rule.speedup.value))


def _parts(
    trials: list[Trial], conditions: dict[Condition, str]
) -> Iterator[tuple[dict[Condition, str], list[Trial]]]:
    """Split at the advisor's most telling threshold, while the two sides differ beyond chance."""
    positions = np.array([trial.features for trial in trials])
    gains, labels = np.array([[trial.gain] for trial in trials]), np.arange(len(trials))
    cases = Cases(FEATURES, positions, ("the bias",), -gains, labels, labels, (), "instances")
    for cut in cuts_explaining(cases, gains, most=1) if len(trials) >= 2 * FEWEST_INSTANCES else ():
        halves = {side: meets(positions, side) for side in sides(cases, cut)}
        thresholds = sum(len(scale[1:]) for scale in cases.scales)
        first, second = (gains[half, 0] for half in halves.values())
        if _differ(first, second, CHANCE / thresholds):
            for (at, low, high), half in halves.items():
                _, least, most = next((c for c in conditions if c[0] == at), (at, low, high))
                both = at, max(low, least), min(high, most)
                narrowed = {c: words for c, words in conditions.items() if c[0] != at}
                narrowed[both] = cases.words(both)
                yield from _parts([trials[row] for row in labels[half]], narrowed)
            return
    yield conditions, trials


def _differ(first: np.ndarray, second: np.ndarray, chance: float) -> bool:
    """Student's t test on two samples of log speedups."""
    from scipy.special import stdtrit

    if min(len(first), len(second)) < FEWEST_INSTANCES:
        return False
    freedom = len(first) + len(second) - 2
    variance = (first.var() * len(first) + second.var() * len(second)) / freedom
    error = math.sqrt(variance * (1 / len(first) + 1 / len(second)))
    margin = max(stdtrit(freedom, 1 - chance / 2) * error, math.log(LEAST_SPEEDUP))
    return bool(abs(first.mean() - second.mean()) > margin)


def _judged(conditions: dict[Condition, str], trials: list[Trial], tests: int) -> BiasRule:
    gain = speedup([math.exp(trial.gain) for trial in trials], [1] * len(trials))
    counts = Counter(map(outcome, trials))
    verdict: Verdict = "no clear effect"
    if len(trials) < FEWEST_INSTANCES:
        verdict = "too few instances"
    elif gain.p_value < CHANCE / tests:
        # Ties alone make no rule, whichever way they lean.
        if gain.value >= LEAST_SPEEDUP and counts["helps"] > counts["hurts"]:
            verdict = "helps"
        elif gain.value <= 1 / LEAST_SPEEDUP and counts["hurts"] > counts["helps"]:
            verdict = "hurts"
    return BiasRule(trials[0].setting, conditions, tuple(trials), gain, verdict)
