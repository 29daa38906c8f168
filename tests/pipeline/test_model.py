import uuid
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ONE, customers, model_of, profiled, saved, settings_of

from sparksweep.errors import UserError
from sparksweep.fitted.heads import Trees
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.pyfunc import Scorer
from sparksweep.fitted.values import to_arrow
from sparksweep.pipeline import model as pipeline
from sparksweep.pipeline import parity, reading
from sparksweep.prepare.fills import FILLS
from sparksweep.prepare.scalers import SCALERS
from sparksweep.spark.session import Spark

MODELS = ["logistic", "logistic_hinge", "decision_tree", "random_forest", "extra_trees", "gbt"]


def difference(model, rows, exported=None):
    folder = Path(uuid.uuid4().hex).resolve()
    pipeline.save(exported or model, rows.column_names, folder)
    with Spark(settings_of().spark) as spark:
        return parity.check(model, folder, rows, spark)


@pytest.mark.parametrize(
    ("seed", "model", "fill", "scaler"),
    list(zip(range(12), sorted(MODELS * 2), cycle(FILLS), cycle(SCALERS), strict=False)),
)
def test_every_fill_scaler_and_model_agrees_with_spark_even_on_its_thresholds(spark, seed, model, fill, scaler):
    frame = customers(classes=2 + seed % 2, seed=seed)
    frame["age"] += np.random.default_rng(seed).normal(size=300) * 1e-9  # beyond what float32 tells apart
    fitted = model_of(*saved(frame), f"model={model}", f"fill={fill}", f"scaler={scaler}")
    if isinstance(head := fitted.members[0].head, Trees):
        cuts = np.unique(head.threshold[head.feature == 0])
        frame["age"] = np.resize(np.r_[cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)], 300)
    assert difference(fitted, pa.table(frame)) < 1e-12


@pytest.mark.parametrize("classes", [2, 3])
def test_a_blend_with_thresholds_dates_and_codes_agrees_with_spark(spark, classes):
    days = pd.date_range("1969-06-01 03:00", periods=300, freq="31h").strftime("%d/%m/%Y %H:%M")
    frame = customers(classes=classes).assign(joined=days, seat=[f"{'ABC'[n % 3]}/{n % 40}" for n in range(300)])
    table = (
        *saved(frame),
        "features.many_levels=true",
        "data.categorical=[visits]",
        "features.derive.year=year(joined)",
    )
    models = [model_of(*table, f"model={name}") for name in ("logistic", "gbt", "random_forest")]
    members = tuple(replace(m.members[0], weight=w, floor=0.003) for m, w in zip(models, (0.5, 0.3, 0.2), strict=True))
    assert (
        difference(replace(models[0], members=members, thresholds=(0.7, 0.2, 0.1)[:classes]), profiled(*table).sample)
        < 1e-12
    )


def test_the_check_refuses_flavours_that_differ(spark):
    table = saved(customers())
    with pytest.raises(UserError, match="differ by"):
        difference(model_of(*table, *ONE), profiled(*table).sample, model_of(*table, *ONE, "fill=mode"))


AWKWARD = st.lists(
    st.sampled_from([*"a.`'\"\\ [(é中😀%_;,", "${x}", "__THIS__", "--", "/*"]), min_size=1, max_size=5
).map("".join)


@settings(max_examples=8)
@given(st.lists(AWKWARD.map(lambda text: f"<{text}>"), min_size=8, max_size=8, unique=True))
def test_any_name_and_any_text_survive(spark, texts):
    frame = customers(80).replace(dict(zip(["basic", "plus", "pro", "no", "yes"], texts, strict=False)))
    frame = frame.rename(columns=dict(zip(["age", "plan", "churn"], texts[5:], strict=True)))
    table = saved(frame, label=texts[7])
    model = model_of(*table, *ONE, "fill=group_median")
    assert difference(model, profiled(*table).sample) < 1e-12
    pipeline.save(model, list(frame), folder := Path(uuid.uuid4().hex).resolve())
    scored = pipeline.Loaded(spark, str(folder)).transform(spark.createDataFrame(pa.table(frame)))
    assert {row[0] for row in scored.select("predicted_label").collect()} == set(texts[3:5])


def test_a_level_is_the_same_with_split_accents_or_no_break_spaces(spark):
    usual, odd = "são paulo", "Sa\u0303o\u00a0Paulo"
    table = saved(customers().replace({"pro": usual, "basic": "a\0"}))
    model, sample = model_of(*table, *ONE, "fill=group_median"), profiled(*table).sample.to_pandas()
    respelt = sample.replace({usual: odd})
    assert Scorer(model).predict(respelt).equals(Scorer(model).predict(sample))
    assert difference(model, pa.table(respelt)) < 1e-12


def test_columns_may_have_the_names_that_spark_uses(spark):
    frame = customers().rename(
        columns={"age": "features", "plan": "probability", "visits": "label", "churn": "prediction"}
    )
    pipeline.save(model_of(*saved(frame, label="prediction"), *ONE), list(frame), Path("model"))
    loaded = pipeline.Loaded(spark, str(Path("model").resolve()))
    for given_rows in (frame, frame.drop(columns="prediction")):
        scored = loaded.transform(spark.createDataFrame(pa.table(given_rows)))
        assert (scored.columns, scored.count()) == (["customer_id", "features", "label", *pipeline.OUTPUTS], 300)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (
            Input("c", "number", ("NA", "-999")),
            ["1", " 2.5 ", "1,234.5", "$3", "(4)", "−5", "50%", "1e3", "NA", "", "inf", "-999", None],
        ),
        (Input("c", "number", decimal=","), ["1,5", "1.234", "1.234,5", "1.5", "2 000,5 €", "7"]),
        (
            Input("c", "date", day_first=True),
            ["2024-02-29", "1/2/24", "Mon, 3rd March 1999", "Jan 5, 2020 12:30 AM", "2020-01-01T10:00:05.5+02:00", ""],
        ),
        (Input("c", "date"), ["13/01/2024", "01/13/2024", "5.5.70 1:05 pm"]),
        (Input("c", "text", ("?",)), [" a ", "?", "", "3.0", None]),
        (Input("c", "text"), [3.0, 0.0, 100.0, 0.25, 1e-5, 12345678.5, float("nan"), None]),
    ],
)
def test_spark_reads_a_cell_as_the_scorer_does(spark, column, cells):
    sql = reading.text(column) if column.kind == "text" else f"{reading.measures([column])}[0]"
    theirs = [row[0] for row in spark.createDataFrame(pa.table({"c": cells})).selectExpr(sql).collect()]
    assert theirs == to_arrow(column.read(cells)).to_pylist() == to_arrow(column.read(pa.array(cells))).to_pylist()


def test_spark_names_a_word_where_a_number_belongs(spark):
    with pytest.raises(Exception, match=r"Column \[age\]: \[old\] is not a number"):
        spark.createDataFrame(pa.table({"age": ["old"]})).selectExpr(
            reading.measures([Input("age", "number")])
        ).collect()
