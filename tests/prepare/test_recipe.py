from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import candidate_of, customers, folds_of, saved

from sparksweep.fitted.features import Coded, WasMissing, matrix
from sparksweep.fitted.values import Text
from sparksweep.fitted.variables import Variable
from sparksweep.prepare.fills import FILLS
from sparksweep.prepare.recipe import prepare


def prepared(*overrides, frame=None):
    folds = folds_of(*saved(customers() if frame is None else frame), *overrides)
    recipe = candidate_of("model=logistic", *overrides).recipe
    return folds, recipe, prepare(recipe, folds.roles, folds.rows)


@pytest.mark.parametrize(
    ("fill", "scaler", "stock"),
    [
        ("mean", "minmax", "MinMaxScaler"),
        ("median", "standard", "StandardScaler"),
        ("mode", "robust", "RobustScaler"),
        ("mean", "maxabs", "MaxAbsScaler"),
    ],
)
def test_fills_and_scalers_equal_the_stock_ones(spark, fill, scaler, stock):
    from pyspark.ml import Pipeline, feature

    folds, _, ours = prepared(f"fill={fill}", f"scaler={scaler}", "data.columns=[age,visits]")
    rows = spark.createDataFrame(pd.DataFrame({v.name: values for v, values in folds.rows.viewed.items()})).coalesce(1)
    stages = [
        feature.Imputer(strategy=fill, inputCols=["age", "visits"], outputCols=["a", "v"]),
        feature.VectorAssembler(inputCols=["a", "v"], outputCol="raw"),
        getattr(feature, stock)(inputCol="raw", outputCol="scaled"),
    ]
    theirs = [row.scaled.toArray() for row in Pipeline(stages=stages).fit(rows).transform(rows).collect()]
    np.testing.assert_allclose(matrix(ours.features, folds.rows.viewed), theirs, atol=1e-12)


@pytest.mark.parametrize("fill", FILLS)
def test_a_held_out_folds_values_change_none_of_its_statistics(fill):
    frame = customers().assign(shop=[f"s{n % 40}" for n in range(300)])
    folds, recipe, _ = prepared(f"fill={fill}", "features.many_levels=true", frame=frame)
    rows, held = folds.rows, folds.rows.part == 2
    viewed = {
        variable: replace(v, codes=np.where(held, 0, v.codes)) if isinstance(v, Text) else np.where(held, 1e6, v)
        for variable, v in rows.viewed.items()
    }
    changed = replace(rows, viewed=viewed, y=np.where(held, 1 - rows.y, rows.y))

    def learnt(source, fold):
        return prepare(recipe, folds.roles, source.training(fold)).features

    assert learnt(changed, 2) == learnt(rows, 2)
    assert learnt(changed, 1) != learnt(rows, 1)


def test_a_group_median_is_each_groups_own():
    age = prepared("fill=group_median", "fill.group_median.by=[plan]")[2].features[0]
    assert age.group_fills == customers().groupby("plan").age.quantile(0.5, interpolation="lower").to_dict()


def test_indicator_marks_a_numbers_gaps_and_gives_a_categorys_their_own_level():
    *numbers, plan = prepared("fill=indicator")[2].features
    assert WasMissing(Variable("age")) in numbers
    assert (plan.gap, plan.size, plan.encoding) == (3, 4, "one_hot")


def test_thousands_of_levels_are_pooled():
    frame = customers(9000).assign(shop=[f"s{n % 2000}" for n in range(9000)])
    assert max(f.size for f in prepared(frame=frame)[2].features if isinstance(f, Coded)) == 65


def test_a_rows_own_label_never_reaches_its_rate():
    frame = customers().assign(shop=[f"s{n % 40}" for n in range(300)])
    folds, recipe, before = prepared("features.many_levels=true", frame=frame)
    flipped = replace(folds.rows, y=np.r_[1 - folds.rows.y[0], folds.rows.y[1:]])
    x, changed = before.training_matrix(folds.rows), prepare(recipe, folds.roles, flipped).training_matrix(flipped)
    np.testing.assert_array_equal(x[0], changed[0])
    assert (x != changed).any()
