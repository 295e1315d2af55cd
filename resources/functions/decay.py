"""An example to minimise: fitting a damped oscillation to measurements."""

import numpy as np

TIMES = np.linspace(0, 10, 60)


def _curve(amplitude: float, damping: float, frequency: float, phase: float) -> np.ndarray:
    return np.asarray(amplitude * np.exp(-damping * TIMES) * np.sin(frequency * TIMES + phase))


MEASURED = _curve(2.5, 0.3, 4.2, 0.8)


def misfit(x: np.ndarray) -> float:
    """The mean squared error. It has a local minimum near many wrong frequencies."""
    return float(((_curve(*x) - MEASURED) ** 2).mean())
