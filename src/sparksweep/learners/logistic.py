"""Logistic regression: plain, with piecewise-linear terms, and by SGD."""

from dataclasses import asdict, dataclass
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from sparksweep.fitted.heads import Linear, softmax
from sparksweep.fitted.values import Array
from sparksweep.learners import mllib
from sparksweep.learners.learner import Frame, Learner, Training
from sparksweep.learners.trees import Count

Penalty: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Logistic(Learner):
    reg_param: Penalty = 0.0
    elastic_net_param: Annotated[float, Field(ge=0, le=1)] = 0.0
    max_iter: Count = 100

    is_linear = True
    libraries = ("scipy.optimize",)

    def in_memory(self, training: Training, seed: int) -> Linear:
        """MLlib's objective by MLlib's method. scikit-learn's solvers stall on the unscaled columns of scaler=none."""
        from scipy.optimize import minimize

        y, classes = training.y, training.classes
        weights = self.class_weights(y, classes)[y]
        weights /= weights.sum()
        l1, l2 = self.reg_param * self.elastic_net_param, self.reg_param * (1 - self.elastic_net_param)
        if not np.abs(training.x).max() < 1e150:
            raise ArithmeticError("A column's numbers are too large to square. Scale it down.")
        centre = training.x.mean(axis=0)
        x = training.x - centre
        # In these units, the loss curves about equally in every direction.
        unit = 1 / np.sqrt(np.einsum("ij,ij->j", x, x) / len(x) / 4 + l2 + 1e-18)[:, None]
        first = int(classes == 2)  # two classes need one margin
        targets, shape = np.asfortranarray(np.eye(classes)[y, first:]), (x.shape[1], classes - first)
        # A weight is the difference of two parts that are at least 0, which makes its absolute value smooth.
        signs = np.array([1, -1] if l1 else [1])[:, None, None]

        def model(point: Array) -> tuple[Array, Array, Array]:
            parts = point[shape[1] :].reshape(-1, *shape) * unit
            return (signs * parts).sum(axis=0), point[: shape[1]], parts

        def loss(point: Array) -> tuple[float, Array]:
            slopes, intercept, parts = model(point)
            shares = softmax((slopes.T @ x.T).T + intercept)  # stored by class, where NumPy sums a row much faster
            errors = (shares[:, first:] - targets) * weights[:, None]
            value = -np.log(shares[np.arange(len(y)), y] + 1e-300) @ weights + l2 / 2 * (slopes**2).sum()
            gradient = (signs * (x.T @ errors + l2 * slopes) + l1) * unit
            return value + l1 * parts.sum(), np.r_[errors.sum(axis=0), gradient.ravel()]

        logs = np.log(np.bincount(y, weights, classes) + 1e-9)
        start = np.r_[logs[1:] - logs[0] if first else logs - logs.mean(), np.zeros(len(signs) * unit.size * shape[1])]
        bounds = [(None, None)] * shape[1] + [(0, None)] * (len(start) - shape[1]) if l1 else None
        options = {"maxiter": self.max_iter, "ftol": 1e-8}
        slopes, intercept, _ = model(
            minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        )
        return Linear(slopes, intercept - centre @ slopes)

    def on_mllib(self, frame: Frame, seed: int) -> Linear:
        return mllib.logistic({name: getattr(self, name) for name in asdict(Logistic())}, frame)


@dataclass(frozen=True)
class HingeLogistic(Logistic):
    pieces: Annotated[int, Field(ge=2, le=64)] = 8

    @property
    def ramps(self) -> int:
        return self.pieces


@dataclass(frozen=True)
class SgdLogistic(Learner):
    max_iter: Count = 100
    reg_param: Penalty = 0.01
    step_size: Annotated[float, Field(gt=0)] = 1.0
    fit_intercept: bool = False

    is_linear = needs_mllib = True
    libraries = ("pyspark.mllib.classification",)

    def obstacle(self, engine: str, classes: int) -> str:
        if self.class_weight != "none":
            return "SGD takes no class weights"
        return f"it takes two classes only, and the label has {classes}" if classes > 2 else ""

    def on_mllib(self, frame: Frame, seed: int) -> Linear:
        return mllib.sgd(self.max_iter, self.reg_param, self.step_size, self.fit_intercept, frame)
