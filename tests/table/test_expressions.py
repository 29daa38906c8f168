import pytest
from support import customers, profiled, saved

from sparksweep.errors import UserError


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
