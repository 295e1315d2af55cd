"""The methods for real variables, which join the table of algorithms."""

from typing import NamedTuple

# The default: it passes a search among several of them.
SWITCHING = "switching"


class ContinuousMethod(NamedTuple):
    # A `Strategy`, as "module:function".
    run: str
    description: str
    kinds: tuple[str, ...]
    # Names in the COCO archive of other implementations of the same method.
    counterparts: tuple[str, ...]


OPTIMISERS = {
    "CMA-ES": ContinuousMethod(
        "solver.continuous.covariance:ipop",
        "Active CMA-ES that doubles its population at each restart",
        ("population-based", "covariance-adapting"),
        ("IPOP-CMA-ES", "IPOP-ACTCMA-ES", "CMA-ES-pycma"),
    ),
    "(1+1)-CMA-ES": ContinuousMethod(
        "solver.continuous.elitist:one_plus_one",
        "A hill climber that learns the shape of the valley, with restarts",
        ("local", "covariance-adapting"),
        ("CMA-ESPLUSSEL",),
    ),
    "ring-PSO": ContinuousMethod(
        "solver.continuous.swarm:particle_swarm",
        "A particle swarm in which each particle follows its two neighbours",
        ("population-based", "coordinate-wise"),
        ("PSO", "PSO_Bounds"),
    ),
    "ring-PSO-BFGS": ContinuousMethod(
        "solver.continuous.swarm:swarm_with_bfgs",
        "A particle swarm whose best points are polished by BFGS",
        ("population-based", "hybrid", "gradient-based"),
        ("PSO-BFGS",),
    ),
    "SciPy-BFGS": ContinuousMethod(
        "solver.continuous.classic:bfgs",
        "Quasi-Newton descent on finite differences, with restarts",
        ("local", "deterministic", "gradient-based"),
        ("BFGS", "BFGS-scipy", "BFGS-scipy-2019", "fminunc"),
    ),
    "SciPy-Nelder-Mead": ContinuousMethod(
        "solver.continuous.classic:nelder_mead",
        "The adaptive downhill simplex, with restarts",
        ("local", "deterministic"),
        ("simplex", "NELDER", "NELDERDOERR", "Nelder-Mead-scipy", "Nelder-Mead-scipy-2019"),
    ),
    "SciPy-Powell": ContinuousMethod(
        "solver.continuous.classic:powell",
        "Line searches along the axes, then along conjugate directions, with restarts",
        ("local", "deterministic", "coordinate-wise"),
        ("Powell-scipy", "Powell-scipy-2019"),
    ),
    "SciPy-DE": ContinuousMethod(
        "solver.continuous.classic:differential_evolution",
        "Differential evolution (best/1/bin), with restarts",
        ("population-based",),
        ("DE", "DE-scipy-2019"),
    ),
    "SciPy-DIRECT": ContinuousMethod(
        "solver.continuous.classic:direct",
        "Divides the box into ever smaller rectangles",
        ("deterministic", "space-partitioning"),
        ("DIRECT",),
    ),
    "BIPOP-CMA": ContinuousMethod(
        "solver.continuous.covariance:bipop",
        "CMA-ES that alternates ever larger populations with small, local runs",
        ("population-based", "covariance-adapting"),
        ("BIPOP-CMA-ES", "BIPOPaCMA"),
    ),
    "lq-CMA": ContinuousMethod(
        "solver.continuous.covariance:ipop_with_surrogate",
        "CMA-ES that lets a quadratic model rank what it does not call",
        ("population-based", "covariance-adapting"),
        ("lq-CMA-ES",),
    ),
    "SciPy-SLSQP": ContinuousMethod(
        "solver.continuous.local:slsqp",
        "Sequential quadratic programming on finite differences, with restarts",
        ("local", "deterministic", "gradient-based"),
        ("SLSQP", "SLSQP-scipy-2019", "SLSQP-11-scipy"),
    ),
    "SciPy-COBYQA": ContinuousMethod(
        "solver.continuous.local:cobyqa",
        "A trust region on quadratic models of earlier calls, with restarts",
        ("local", "deterministic"),
        ("COBYQA",),
    ),
    "coordinate-search": ContinuousMethod(
        "solver.continuous.coordinate:coordinate_search",
        "A global line search along each axis in turn (Brent-STEP), with restarts",
        ("deterministic", "coordinate-wise"),
        ("BrentSTEPqi", "BrentSTEPrr", "BSqi", "BSrr"),
    ),
}


def runnable(algorithm: str) -> str | None:
    """The optimiser here that is this algorithm or implements the same method, if any."""
    for name, optimiser in OPTIMISERS.items():
        if algorithm.casefold() in map(str.casefold, (name, *optimiser.counterparts)):
            return name
    return None
