"""What a bias is worth on a series of related functions of reals, with default settings.

python benchmarks/real_series.py [--functions 2,8,...] [--dimension D] [--budget B] [--seed N]

Each day moves a BBOB function by a random step. Three days teach, and three are scored as in
continuous.py. The unrelated bias is that of the next function in the list.
"""

import argparse
from dataclasses import replace

import numpy as np
from cocoex import BareProblem

from fca.advisor.objective import Objective
from fca.advisor.optimisers.automatic.steering import shipped_rules
from solver.experience.bias import Bias, Experience, learn_bias
from solver.search.run import solve
from solver.search.settings import Settings

TEACHING_DAYS = 3
DAYS = 6
SOLVED = 1e-8
SIDES = ("cold", "last solution", "bias without methods", "bias", "unrelated bias")


def days(number: int, dimension: int, step: float, seed: int):
    """Errors above the minimum, whose place wanders within the box."""
    bbob, random = BareProblem("bbob", number, dimension, seed), np.random.default_rng(seed)
    optimum = place = np.array(bbob.best_parameter())
    for _ in range(DAYS):
        place = np.clip(place + step * random.standard_normal(dimension), -4.5, 4.5)

        def error(x, shift=optimum - place):
            return bbob(x + shift) - bbob.best_value()

        yield Objective.within(error, dimension, -5, 5)


def score(result, budget: int) -> float:
    trace = result.trace
    errors = trace["best"][
        (trace["evaluations"].searchsorted(np.arange(budget) + 1, "right") - 1).clip(0)
    ]
    return float((1 - (np.log10(errors.clip(SOLVED, 100)) + 8) / 10).mean())


def main(functions: list[int], dimension: int, budget: int, seed: int, step: float) -> None:
    def run(problem, day, bias=None, **options):
        settings = Settings(seed=100 * seed + day, max_calls=budget, **options)
        return solve(problem, settings, bias, adviser=shipped_rules())

    series, taught = {}, {}
    for number in functions:
        series[number], bias = list(days(number, dimension, step, seed)), Bias()
        for day, problem in enumerate(series[number][:TEACHING_DAYS]):
            last = run(problem, day, bias if day else None)
            bias = bias.merged(learn_bias([Experience.of(problem, last)]))
        taught[number] = bias, last
    print(f"| function | {' | '.join(SIDES)} | learned |\n{'|---' * (len(SIDES) + 2)}|")
    scores = []
    for number, other in zip(functions, np.roll(functions, -1), strict=True):
        (bias, last), own = taught[number], []
        for day, problem in list(enumerate(series[number]))[TEACHING_DAYS:]:
            solutions = replace(bias, kinds={"solutions": bias.kinds["solutions"]})
            sides = [{}, {"start": last.solution.tolist()}, {"bias": solutions}]
            results = [run(problem, day, target=SOLVED, **side) for side in sides]
            results += [last := run(problem, day, bias)]
            results += [run(problem, day, taught[other][0], target=SOLVED)]
            own.append([score(result, budget) for result in results])
            bias = bias.merged(learn_bias([Experience.of(problem, last)]))
        scores.append(np.mean(own, axis=0))
        learned = bias.kinds["methods"].describe() if "methods" in bias.kinds else ""
        print(
            f"| f{number} | {' | '.join(f'{x:.3f}' for x in scores[-1])} | {learned} |", flush=True
        )
    gains = np.array(scores)[:, [SIDES.index("bias")]] - scores
    errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    print(f"| mean | {' | '.join(f'{x:.3f}' for x in np.mean(scores, axis=0))} | |")
    print(f"| error of the bias's lead | {' | '.join(f'{x:.3f}' for x in errors)} | |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    numbers = {"type": lambda text: [*map(int, text.split(","))], "default": range(2, 25, 2)}
    parser.add_argument("--functions", **numbers, help="the odd ones were used in design")
    parser.add_argument("--dimension", type=int, default=5)
    parser.add_argument("--budget", type=int, default=500)
    parser.add_argument("--step", type=float, default=0.3, help="a day's, in a box 10 wide")
    parser.add_argument("--seed", type=int, default=7)
    main(**vars(parser.parse_args()))
