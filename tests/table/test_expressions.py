import pandas as pd
import pytest
from support import customers, profiled, saved

from sparksweep.errors import UserError
from sparksweep.fitted.values import to_arrow


@pytest.mark.parametrize(
    "sql",
    [
        "visits + age * 2",
        "try_divide(age, visits)",
        "CASE WHEN plan = 'pro' AND age > 30 THEN plan END",
        "regexp_extract(plan, '^p(.)', 1)",
        "concat_ws('-', plan, int(visits))",
        "round(age / 7, 1)",
        "ln(visits)",
        "substring(plan, 1, 2)",
    ],
)
def test_common_expressions_need_no_jvm(spark, sql):
    assert not profiled(*saved(customers()), f"features.derive.made={sql}").sources.need_spark


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("vists + 1", "Did you mean 'visits'"),
        ("churn = 'yes'", "uses the label"),
        ("avg(age) OVER ()", "its own row alone"),
        ("age + rand()", "the same every time"),
        ("age / visits", "try_divide"),
        ("nonesuch(age)", "Spark refuses"),
        ("age +", "not a Spark SQL expression"),
    ],
)
def test_a_bad_expression_is_explained(spark, sql, message):
    with pytest.raises(UserError, match=message):
        profiled(*saved(customers()), f"features.derive.made={sql}")


def test_a_few_rows_get_the_values_that_many_do(spark):
    frame = customers().assign(joined=pd.date_range("1969-12-01 03:00", periods=300, freq="31h"))
    made = ("text=concat(plan, '!')", "number=age / 3", "hour=hour(joined)", "flag=visits > 2")
    sources = profiled(*saved(frame), *(f"features.derive.{each}" for each in made)).sources
    frame.loc[:5, "plan"] = ["it's", "a\0b", '\\"', "\U0001f600", "'); DROP --", None]
    frame.loc[:2, "age"] = [0.1 + 0.2, 1e-300, float("nan")]
    frame.loc[3, "joined"] = None
    many, few = (sources.derive(sources.read(rows.to_dict("list"))) for rows in (frame, frame[:8]))
    assert not sources.need_spark
    assert all(to_arrow(few[name]).equals(to_arrow(many[name][:8])) for name in many)
