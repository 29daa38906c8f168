import numpy as np
import pytest
from support import customers, folds_of, saved, settings_of

from sparksweep.fitted.variables import Variable
from sparksweep.spark.session import Spark
from sparksweep.table import load, source
from sparksweep.table.rows import TEST


def test_the_split_is_stratified_and_seeded():
    table = saved(customers(1000))
    rows = folds_of(*table).rows
    assert np.mean(rows.part == TEST) == pytest.approx(0.2, abs=0.002)
    for part in (TEST, *range(5)):
        assert rows.held_out(part).y.mean() == pytest.approx(rows.y.mean(), abs=0.01)
    ages = [
        np.nansum(folds_of(*table, f"split.seed={seed}").rows.held_out(TEST).viewed[Variable("age")])
        for seed in (0, 0, 1)
    ]
    assert ages[0] == ages[1] != ages[2]


def test_the_split_ignores_the_order_of_rows_and_columns():
    first, second = (folds_of(*saved(frame)).rows for frame in (customers(), customers().iloc[::-1, ::-1]))
    np.testing.assert_array_equal(*(rows.held_out(TEST).viewed[Variable("age")] for rows in (first, second)))


def test_the_split_is_the_same_at_1_and_at_7_partitions(spark):
    settings, found = settings_of("data.path=frame", "data.label=churn"), []
    for partitions in (1, 7):
        frame = spark.createDataFrame(customers()).repartition(partitions)
        with Spark(settings.spark) as job:
            rows = load.rows_of(load.profile(source.read(settings, job, frame), settings, job, "frame"), settings)
        found.append(np.c_[rows.part, rows.y, rows.viewed[Variable("age")]])
    np.testing.assert_array_equal(*found)


def test_a_group_never_straddles_a_split():
    table = saved(customers().assign(home=np.arange(300) // 4))
    rows = folds_of(*table, "split.group=home", "data.keep=[home]").rows
    assert len(set(zip(rows.viewed[Variable("home")], rows.part, strict=True))) == 75
