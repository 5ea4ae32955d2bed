"""Logistic regression."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Floats = NDArray[np.float64]


def fit_logistic(inputs: Any, targets: Floats, penalty: float, counts: Floats | float = 1.0) -> Floats:
    """The weights of a dense or sparse table's columns, under a ridge penalty. The first column is the bias's ones."""
    penalties = penalty * (np.arange(inputs.shape[1]) > 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = inputs @ weights
        total = (counts * (np.logaddexp(0, logits) - targets * logits)).sum() + penalties @ weights**2 / 2
        return total, counts * (special.expit(logits) - targets) @ inputs + penalties * weights

    weights: Floats = optimize.minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    return weights
