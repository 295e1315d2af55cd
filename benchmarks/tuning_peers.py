"""Other optimisers on the tasks of benchmarks/tuning_tasks.py, for benchmarks/few_calls.py.

    pip install optuna smac torch scikit-learn coco-experiment
    python benchmarks/tuning_peers.py random tpe optuna_gp smac >> peers.jsonl

Each runs with its own defaults. A broken constraint costs 10 a unit, and Optuna is also told of it.
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

from tuning_tasks import MIXED

CALLS = 100
# The search was tuned on numbers from 100 up.
NUMBERS = range(1, 7)


def _optuna(sampler, task, function):
    import optuna

    def objective(trial):
        values = {}
        for one in task.variables:
            if one.when and values.get(one.when[0]) not in one.when[1]:
                continue
            if one.type in ("bit", "choice"):
                values[one.name] = trial.suggest_categorical(one.name, one.choices or (0, 1))
            elif one.type == "integer":
                bounds = int(one.lower), int(one.upper)
                values[one.name] = trial.suggest_int(one.name, *bounds, log=one.log)
            else:
                values[one.name] = trial.suggest_float(one.name, one.lower, one.upper, log=one.log)
        return function(values)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=sampler).optimize(objective, n_trials=CALLS)


def _told(task):
    return {"constraints_func": lambda trial: [task.excess(trial.params)]} if task.excess else {}


def random(task, function, seed):
    from optuna.samplers import RandomSampler

    _optuna(RandomSampler(seed), task, function)


def tpe(task, function, seed):
    from optuna.samplers import TPESampler

    _optuna(TPESampler(seed=seed, **_told(task)), task, function)


def optuna_gp(task, function, seed):
    from optuna.samplers import GPSampler

    _optuna(GPSampler(seed=seed, **_told(task)), task, function)


def smac(task, function, seed):
    import ConfigSpace as spaces
    from smac import HyperparameterOptimizationFacade, Scenario

    space = spaces.ConfigurationSpace(seed=seed)
    for one in task.variables:
        if one.type in ("bit", "choice"):
            space.add(spaces.Categorical(one.name, list(one.choices or (0, 1))))
        elif one.type == "integer":
            space.add(spaces.Integer(one.name, (int(one.lower), int(one.upper)), log=one.log))
        else:
            space.add(spaces.Float(one.name, (one.lower, one.upper), log=one.log))
        if one.when:
            space.add(spaces.InCondition(space[one.name], space[one.when[0]], one.when[1]))

    def objective(config, seed=0):
        return function({k: v.item() if hasattr(v, "item") else v for k, v in dict(config).items()})

    with tempfile.TemporaryDirectory() as folder:
        given = {"deterministic": True, "n_trials": CALLS, "output_directory": Path(folder)}
        scenario = Scenario(space, seed=seed, **given)
        HyperparameterOptimizationFacade(scenario, objective, logging_level=40).optimize()


def measured(peer, task, seed):
    """The value of each call, infinite if it breaks a constraint; and the peer's own time."""
    values, inside = [], 0.0

    def function(given):
        nonlocal inside
        started = time.process_time()
        value, excess = task.function(given), task.excess(given) if task.excess else 0
        inside += time.process_time() - started
        values.append(float("inf") if excess else value)
        return value + 10 * excess

    started = time.process_time()
    peer(task, function, seed)
    return {"values": values, "own_seconds": time.process_time() - started - inside}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for number in NUMBERS:
        for peer in sys.argv[1:]:
            for name, build in MIXED.items():
                record = measured(globals()[peer], build(number), number)
                print(
                    json.dumps({"peer": peer, "task": name, "number": number} | record), flush=True
                )
