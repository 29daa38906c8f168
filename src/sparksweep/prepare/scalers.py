"""How a number is scaled. Each class is one `kind` of conf/scaler, with the defaults of its stock Spark namesake."""

from dataclasses import dataclass

import numpy as np

from sparksweep.config.settings import Section
from sparksweep.fitted.values import Array
from sparksweep.prepare.fills import quantile


@dataclass(frozen=True)
class Scaler(Section):
    def centre_and_spread(self, values: Array) -> tuple[float, float]:
        return 0.0, 1.0

    def learn(self, values: Array) -> tuple[float, float]:
        """The offset and the factor. As in Spark, a column with no spread becomes a constant."""
        centre, spread = self.centre_and_spread(values)
        return float(centre), 1 / float(spread) if spread > 1e-300 else 0.0


@dataclass(frozen=True)
class MinMax(Scaler):
    def centre_and_spread(self, values: Array) -> tuple[float, float]:
        return values.min(), values.max() - values.min()


@dataclass(frozen=True)
class Standard(Scaler):
    with_mean: bool = False

    def centre_and_spread(self, values: Array) -> tuple[float, float]:
        spread = values.std(ddof=1) if values.min() < values.max() else 0
        return values.mean() if self.with_mean else 0, spread


@dataclass(frozen=True)
class Robust(Scaler):
    with_centering: bool = False

    def centre_and_spread(self, values: Array) -> tuple[float, float]:
        return quantile(values, 0.5) if self.with_centering else 0, quantile(values, 0.75) - quantile(values, 0.25)


@dataclass(frozen=True)
class MaxAbs(Scaler):
    def centre_and_spread(self, values: Array) -> tuple[float, float]:
        return 0, np.abs(values).max()


SCALERS: dict[str, type[Scaler]] = {
    "none": Scaler,
    "minmax": MinMax,
    "standard": Standard,
    "robust": Robust,
    "maxabs": MaxAbs,
}
