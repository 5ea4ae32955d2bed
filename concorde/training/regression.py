"""Logistic regression, plain or with a layer of hidden units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Floats = NDArray[np.float64]


def fit_network(
    inputs: Any, targets: Floats, penalty: float, hidden: int = 0, counts: Floats | float = 1.0
) -> tuple[Floats, Floats, Floats]:
    """The weights of a dense or sparse table's columns, those of each tanh unit, and those of the units' outputs.

    The first column is the bias's ones, and all other weights are under a ridge penalty.
    """
    width = inputs.shape[1]
    penalties = penalty * (np.arange((1 + hidden) * width + hidden) > 0)

    def parts(weights: Floats) -> tuple[Floats, Floats, Floats]:
        linear, units, outputs = np.split(weights, [width, (1 + hidden) * width])
        return linear, units.reshape(hidden, width), outputs

    def loss(weights: Floats) -> tuple[float, Floats]:
        linear, units, outputs = parts(weights)
        active = np.tanh(inputs @ units.T)
        logits = inputs @ linear + active @ outputs
        total = (counts * (np.logaddexp(0, logits) - targets * logits)).sum() + penalties @ weights**2 / 2
        errors = counts * (special.expit(logits) - targets)
        inner = (errors[:, None] * outputs * (1 - active**2)).T @ inputs
        return total, np.concatenate([errors @ inputs, inner.ravel(), errors @ active]) + penalties * weights

    start = np.random.default_rng(0).normal(0, 0.1, len(penalties)) * (np.arange(len(penalties)) >= width)
    return parts(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 400}).x)


def fit_logistic(inputs: Any, targets: Floats, penalty: float, counts: Floats | float = 1.0) -> Floats:
    """The same with no hidden unit."""
    return fit_network(inputs, targets, penalty, 0, counts)[0]
