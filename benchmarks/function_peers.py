"""Other optimisers on the 25 PBO functions of `ioh`, for benchmarks/functions.py to compare with.

    pip install ioh nevergrad optuna
    python benchmarks/function_peers.py nevergrad >> peers.jsonl
    python benchmarks/function_peers.py nevergrad_transition >> peers.jsonl
    python benchmarks/function_peers.py optuna >> peers.jsonl

It imports nothing of ours, so it can run in an environment of its own.
"""

import json
import sys
import time

import ioh
import numpy as np

SIZE, CALLS, CHECKPOINTS = 49, 1000, (200, 1000)
# Instances 2 to 50 flip bits, and 51 to 100 permute them. None of these was used for tuning.
INSTANCES = (7, 57, 8)


def one_plus_one(function, seed):
    """The (1+1) EA at rate 1/n, which never spends a call on an unchanged solution."""
    random = np.random.default_rng(seed)
    parent = random.integers(2, size=SIZE)
    best = function(parent)
    for _ in range(CALLS - 1):
        while not (flips := random.random(SIZE) < 1 / SIZE).any():
            pass
        if (value := function(parent ^ flips)) >= best:
            parent, best = parent ^ flips, value


def nevergrad(function, seed, kind="Choice"):
    import nevergrad as ng

    np.random.seed(seed)
    bits = getattr(ng.p, kind)([0, 1], repetitions=SIZE)
    bits.random_state.seed(seed)
    ng.optimizers.NGOpt(bits, budget=CALLS).minimize(lambda point: -function(point))


def nevergrad_transition(function, seed):
    nevergrad(function, seed, "TransitionChoice")


def optuna(function, seed):
    import optuna

    def objective(trial):
        return function([trial.suggest_categorical(f"x{bit}", [0, 1]) for bit in range(SIZE)])

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed)
    optuna.create_study(direction="maximize", sampler=sampler).optimize(objective, CALLS)


def measured(optimiser, number, instance):
    """The best value at each checkpoint."""
    problem = ioh.get_problem(number, instance, SIZE, ioh.ProblemClass.PBO)
    values = []

    def function(bits):
        values.append(problem([int(bit) for bit in bits]))
        return values[-1]

    started = time.process_time()
    optimiser(function, instance)
    return {
        "optimiser": optimiser.__name__,
        "function": number,
        "instance": instance,
        "best": [max(values[:calls]) for calls in CHECKPOINTS],
        "seconds_a_call": (time.process_time() - started) / len(values),
    }


if __name__ == "__main__":
    for instance in INSTANCES:
        for number in range(1, 26):
            print(json.dumps(measured(globals()[sys.argv[1]], number, instance)), flush=True)
