import math
import pickle

import numpy as np
import optuna
import pytest

from solver.optuna import HBOASampler


def branching(trial):
    rate = trial.suggest_float("rate", 1e-5, 1, log=True)
    loss = (math.log10(rate) + 3) ** 2 + abs(trial.suggest_int("batch", 8, 128, step=8) - 48) / 16
    if trial.suggest_categorical("model", ["tree", "net", None]) == "net":
        layers = trial.suggest_int("layers", 1, 3)
        return loss + sum(trial.suggest_float(f"drop{at}", 0, 1, step=0.1) for at in range(layers))
    return loss + 1 + trial.suggest_float("depth", 0, 1)


def best_of(sampler, trials=50, **options):
    study = optuna.create_study(sampler=sampler)
    study.optimize(branching, trials, **options)
    return study


def test_a_space_that_is_defined_by_its_run():
    ours = [best_of(HBOASampler(seed)).best_value for seed in range(4)]
    blind = [best_of(optuna.samplers.RandomSampler(seed)).best_value for seed in range(4)]
    assert np.median(ours) < 0.05 < np.median(blind)


def test_failed_pruned_and_infeasible_trials_are_avoided():
    def edged(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        if x > 0.7:
            raise optuna.TrialPruned if y > 0.5 else ValueError("too far")
        return x + y

    sampler = HBOASampler(1, constraints_func=lambda trial: [trial.params["y"] - 0.6])
    study = optuna.create_study(sampler=sampler, direction="maximize")
    study.optimize(edged, 60, catch=[ValueError])
    assert 1.2 < study.best_value <= 1.3


def test_workers_that_share_a_study_are_given_different_points(tmp_path):
    storage = optuna.storages.JournalStorage(
        optuna.storages.journal.JournalFileBackend(str(tmp_path / "log"))
    )
    optuna.create_study(storage=storage, study_name="s")
    sampler = pickle.dumps(HBOASampler(0))
    workers = [
        optuna.load_study(study_name="s", storage=storage, sampler=pickle.loads(sampler))
        for _ in range(3)
    ]
    workers[0].optimize(lambda t: sum(t.suggest_int(name, 0, 6) for name in "abc"), 1)
    points = []
    for _ in range(12):
        trials = [worker.ask() for worker in workers]
        asked = [tuple(trial.suggest_int(name, 0, 6) for name in "abc") for trial in trials]
        for worker, trial, point in zip(workers, trials, asked, strict=True):
            worker.tell(trial, sum((np.array(point) - [1, 5, 3]) ** 2))
        points += asked
    assert len(set(points)) == 36 and workers[2].best_value == 0


def test_threads_and_a_study_begun_by_another_sampler():
    study = best_of(optuna.samplers.RandomSampler(0), 10)
    study.sampler = HBOASampler(0)
    study.enqueue_trial({"rate": 0.5})
    study.optimize(branching, 20, n_jobs=3)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 30
    assert study.trials[10].params["rate"] == 0.5


def test_several_objectives_are_refused():
    study = optuna.create_study(sampler=HBOASampler(), directions=["minimize"] * 2)
    with pytest.raises(ValueError, match="multi-objective"):
        study.optimize(lambda trial: (trial.suggest_float("x", 0, 1), 0), 1)


@pytest.mark.skipif(not hasattr(optuna.Trial, "set_constraint"), reason="it came with Optuna 5")
def test_a_constraint_that_a_trial_sets_itself_and_a_seed_of_63_bits():
    def limited(trial):
        trial.suggest_int("seed", 0, 2**63 - 1)
        trial.set_constraint("enough", 0.5 - (x := trial.suggest_float("x", 0, 1)))
        return x

    study = optuna.create_study(sampler=HBOASampler(1))
    study.optimize(limited, 30)
    assert 0.5 <= study.best_value < 0.52
    assert np.median([trial.value for trial in study.trials[-10:]]) > 0.4
