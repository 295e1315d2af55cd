"""Functions of typed variables, all minimised, for benchmarks/few_calls.py.

Each is built from a number: different numbers are different instances, or different data. A
`member` above 0 is a related task on the same variables, as the next in a series is.
"""

import functools
import itertools
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.problems.space import Variable

sys.path.append(str(Path(__file__).parents[2] / "shared" / "data" / "functions"))


class Task(NamedTuple):
    variables: list
    # Of a dict by name.
    function: object
    constraints: tuple = ()
    # For a peer that takes no constraints: by how much a point breaks them.
    excess: object = None
    minimum: float = 0.0


def warehouse(number, member=0):
    import warehouse as model

    variables = [
        *map(Variable, model.ZONES),
        Variable("policy", "choice", choices=model.POLICIES),
        Variable("pickers", "integer", 3, 10),
        Variable("batch", "integer", 1, 8),
        Variable("wave", "real", 0.5, 10),
    ]

    def excess(values):
        return max(0, sum(values[zone] for zone in model.ZONES) - 6)

    site = model._site((number + member) % 5)
    return Task(variables, site, ("sum(zone*) <= 6",), excess)


def _published(name, drift):
    def build(number, member=0):
        import tasks

        task = getattr(tasks, name)(number)
        task = task.related(member, drift) if member else task
        variables = [
            Variable(f"v{at}")
            if levels == 2
            else Variable(f"v{at}", "choice", choices=range(levels))
            for at, levels in enumerate(task.space.levels.tolist())
        ]
        return Task(variables, lambda values: task([values[one.name] for one in variables]))

    return build


@functools.cache
def _grid():
    """The edges of a 4 × 4 grid, and each edge's product in each state with the first spin up."""
    spins = np.array([(1, *rest) for rest in itertools.product((-1, 1), repeat=15)], np.float32)
    edges = [(at, at + 1) for at in range(16) if at % 4 < 3] + [(at, at + 4) for at in range(12)]
    return np.column_stack([spins[:, a] * spins[:, b] for a, b in edges])


def sparsification(number, member=0):
    """Which edges of an Ising model to keep (Baptista and Poloczek, 2018), at 0.01 an edge."""
    products, random = _grid(), np.random.default_rng(number)
    weights = random.uniform(0.05, 5, 24) * random.choice([-1, 1], 24)
    weights *= np.exp(0.2 * bool(member) * np.random.default_rng([number, member]).normal(size=24))

    def log_sum(kept):
        energies = (products @ (2 * kept).astype(np.float32)).astype(float)
        return np.log(np.exp(energies - energies.max()).sum()) + energies.max(), energies

    whole, energies = log_sum(weights)
    moments = np.exp(energies - whole) @ products

    def divergence(values):
        bits = np.array([values[f"v{at}"] for at in range(24)])
        lost = 2 * (weights * (1 - bits)) @ moments
        return float(lost + log_sum(weights * bits)[0] - whole + 0.01 * bits.sum())

    return Task([Variable(f"v{at}") for at in range(24)], divergence)


def _mixint(function, factor):
    """The suite multiplies each of BBOB's functions by a factor."""

    def build(number, member=0):
        import cocoex

        options = f"dimensions:10 function_indices:{function}"
        suite = cocoex.Suite("bbob-mixint", f"instances:{number % 1000 + 1}", options)
        problem = suite.get_problem(0)
        kinds = ["integer"] * 8 + ["real"] * 2
        rows = zip(kinds, problem.lower_bounds.tolist(), problem.upper_bounds.tolist(), strict=True)
        variables = [Variable(f"v{at}", *row) for at, row in enumerate(rows)]
        plain = cocoex.BareProblem("bbob", function, 10, number % 1000 + 1)

        def value(values, _kept=suite):
            return float(problem([values[one.name] for one in variables]))

        return Task(variables, value, minimum=factor * plain.best_value())

    return build


def _cross_validated(data, rows, variables, model, scoring=None):
    """Another number or member is another sample of the rows."""

    def build(number, member=0):
        from sklearn import datasets
        from sklearn.model_selection import cross_val_score

        features, labels = getattr(datasets, f"load_{data}")(return_X_y=True)
        chosen = np.random.default_rng([number, member]).permutation(len(labels))[:rows]

        def loss(values):
            scores = cross_val_score(
                model(values), features[chosen], labels[chosen], cv=3, scoring=scoring
            )
            return float(100 * (1 - scores.mean()))

        return Task(variables, loss)

    return build


def _scaled(values, model):
    from sklearn import decomposition, pipeline, preprocessing

    scaler = getattr(preprocessing, values["scaler"])()
    axes = decomposition.PCA(values["axes"], svd_solver="covariance_eigh")
    return pipeline.make_pipeline(scaler, axes, model)


def _svc(values):
    from sklearn.svm import SVC

    own = {key: values[key] for key in values.keys() - {"scaler", "axes"}}
    return _scaled(values, SVC(max_iter=2000, **own))


def _neighbours(values):
    from sklearn.neighbors import KNeighborsRegressor

    own = {key: values[key] for key in values.keys() - {"scaler", "axes"}}
    return _scaled(values, KNeighborsRegressor(**own))


def _boosting(values):
    from sklearn.ensemble import GradientBoostingRegressor

    return GradientBoostingRegressor(random_state=0, **values)


_SCALER = Variable("scaler", "choice", choices=["StandardScaler", "MinMaxScaler", "Normalizer"])
_SVC = [
    _SCALER,
    Variable("axes", "integer", 2, 50),
    Variable("kernel", "choice", choices=["rbf", "poly", "sigmoid"]),
    Variable("C", "real", 1e-3, 1e4, log=True),
    Variable("gamma", "real", 1e-5, 10, log=True),
    Variable("degree", "integer", 2, 5, when=("kernel", ["poly"])),
    Variable("coef0", "real", -1, 2, when=("kernel", ["poly", "sigmoid"])),
]
_BOOSTING = [
    Variable("loss", "choice", choices=["squared_error", "absolute_error"]),
    Variable("n_estimators", "integer", 2, 20, log=True),
    Variable("learning_rate", "real", 0.01, 1, log=True),
    Variable("max_depth", "integer", 1, 4),
    Variable("min_samples_leaf", "integer", 1, 60, log=True),
    Variable("subsample", "real", 0.2, 1),
    Variable("max_features", "real", 0.1, 1),
]
_NEIGHBOURS = [
    _SCALER,
    Variable("axes", "integer", 1, 30),
    Variable("n_neighbors", "integer", 1, 100, log=True),
    Variable("weights", "choice", choices=["uniform", "distance"]),
    Variable("metric", "choice", choices=["euclidean", "manhattan", "chebyshev", "cosine"]),
]

MIXED = {
    "warehouse": warehouse,
    "pest": _published("pest", 0.3),
    **{
        f"mixint f{f}": _mixint(f, factor) for f, factor in {3: 0.1, 8: 0.01, 17: 10, 21: 1}.items()
    },
    "SVC": _cross_validated("digits", 300, _SVC, _svc),
    "boosting": _cross_validated("diabetes", 300, _BOOSTING, _boosting),
    "neighbours": _cross_validated("breast_cancer", 400, _NEIGHBOURS, _neighbours),
}
BITS = {
    "contamination": _published("contamination", 0.2),
    "sparsification": sparsification,
    "features": _published("features", 1.0),
    "LABS": _published("labs", 0.2),
}
