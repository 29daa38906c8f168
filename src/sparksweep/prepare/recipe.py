"""Learn every feature from one set of training rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from sparksweep.fitted.features import Feature, Filled, WasMissing, matrix, spans
from sparksweep.fitted.values import Array, gaps
from sparksweep.fitted.variables import Variable, levels, numbers
from sparksweep.prepare import categories, rates
from sparksweep.prepare.fills import Fill
from sparksweep.prepare.scalers import Scaler
from sparksweep.table.rows import Roles, Rows


@dataclass(frozen=True)
class Recipe:
    fill: Fill
    scaler: Scaler | None  # None for trees, whose splits no scaler changes
    ramps: int = 0  # piecewise-linear terms for each number


@dataclass(frozen=True, eq=False)
class Prepared:
    features: tuple[Feature, ...]
    rates: Mapping[int, rates.Rate]  # by position among the features

    def training_matrix(self, rows: Rows) -> Array:
        x, columns = matrix(self.features, rows.viewed), spans(self.features)
        for position, rate in self.rates.items():
            x[:, columns[position].start] = rate.of_training(rows)
        return x


def prepare(recipe: Recipe, roles: Roles, rows: Rows) -> Prepared:
    features: list[Feature] = [f for variable in roles.numbers for f in _number(variable, recipe, roles, rows)]
    features += [_category(variable, recipe, roles, rows) for variable in roles.categories]
    features += [categories.frequency(variable, levels(rows.viewed, variable)) for variable in roles.counted]
    rated = [rate for variable in roles.rated for rate in rates.learn(variable, rows)]
    return Prepared((*features, *(rate.feature for rate in rated)), dict(enumerate(rated, len(features))))


def _number(variable: Variable, recipe: Recipe, roles: Roles, rows: Rows) -> Iterator[Feature]:
    feature: Filled = recipe.fill.learn(variable, rows.viewed, roles.keys, roles.categories)
    if recipe.scaler:
        values = feature.filled(rows.viewed)
        knots = np.unique(np.quantile(values, np.linspace(0, 1, recipe.ramps + 1))) if recipe.ramps else np.zeros(0)
        offset, factor = recipe.scaler.learn(values)
        feature = replace(feature, offset=offset, factor=factor, knots=tuple(knots.tolist()) if len(knots) > 2 else ())
    yield feature
    if recipe.fill.marks_gaps and gaps(numbers(rows.viewed, variable)).any():
        yield WasMissing(variable)


def _category(variable: Variable, recipe: Recipe, roles: Roles, rows: Rows) -> Feature:
    column = levels(rows.viewed, variable)
    encoding = "nominal" if recipe.scaler is None else "number" if variable.codes else "one_hot"
    feature = categories.coded(variable, column, recipe.fill.gap_level, encoding)
    if recipe.scaler and variable.codes:
        offset, factor = recipe.scaler.learn(feature.codes_of(column).astype(float))
        return replace(feature, offset=offset, factor=factor)
    # A rated column already says which levels are alike, and says it without a row's own label.
    if encoding == "nominal" and not variable.codes and variable not in roles.rated and feature.size > 2:
        return categories.by_class_shares(feature, column, rows.y, rows.classes)
    return feature
