import json
import os
import shutil
import sys
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
import requests
from mlflow.exceptions import MlflowException
from support import ONE, customers, finished, saved, serving, started

from sparksweep.fitted import pyfunc, store
from sparksweep.fitted.values import BadInput

ROW = {"age": 33, "plan": "pro", "visits": 3}
ALIKE = [
    ROW | {"visits": 3.0},
    ROW | {"visits": "3"},
    ROW | {"plan": " PRO", "extra": "x"},
    dict(reversed(ROW.items())),
]
GAPPY = [ROW | {"age": None}, ROW | {"plan": None}, ROW | {"visits": None}, ROW | {"plan": "gold"}]
WRONG = {"age": ROW | {"age": "old"}, "visits": {"age": 33, "plan": "pro", "vists": 3}}
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture
def folder(cli):
    cli("train", *saved(customers()), *ONE, "features.derive.busy=visits > 4")
    return Path(mlflow.artifacts.download_artifacts("models:/customers_churn@challenger", dst_path="model")).resolve()


def test_real_requests_work_in_process_and_as_a_spark_udf(folder, spark):
    model = mlflow.pyfunc.load_model(str(folder))
    expected = model.predict(pd.DataFrame([ROW]))
    assert list(expected) == ["prediction", "probability_no", "probability_yes"]
    for row in ALIKE:
        pd.testing.assert_frame_equal(model.predict(pd.DataFrame([row])), expected)
    singly = pd.concat([model.predict(pd.DataFrame([row])) for row in GAPPY])
    np.testing.assert_allclose(model.predict(pd.DataFrame(GAPPY * 20)).probability_yes, [*singly.probability_yes] * 20)
    assert model.predict(pd.DataFrame(columns=list(ROW))).shape == (0, 3)
    assert len(model.predict(model.input_example)) == 1
    for column, row in WRONG.items():
        with pytest.raises(MlflowException, match=column):
            model.predict(pd.DataFrame([row]))

    udf = mlflow.pyfunc.spark_udf(spark, str(folder), env_manager="local")
    rows = spark.createDataFrame([tuple(row.values()) for row in GAPPY], "age int, plan string, visits long").coalesce(
        1
    )
    answers = rows.select(udf().alias("answer")).select("answer.*").toPandas()
    pd.testing.assert_frame_equal(answers, singly.reset_index(drop=True))


def test_real_requests_work_over_http(folder, tmp_path):
    model = mlflow.pyfunc.load_model(str(folder))
    with serving(tmp_path, "models", "serve", "-m", folder, "--env-manager", "local") as (_, address):

        def both_ways(frame, records):
            yield requests.post(f"{address}/invocations", json={"dataframe_records": records})
            yield requests.post(
                f"{address}/invocations", frame.to_csv(index=False), headers={"Content-Type": "text/csv"}
            )

        for row in ALIKE + GAPPY:
            for response in both_ways(pd.DataFrame([row]), [row]):
                assert response.ok, response.text
                assert response.json()["predictions"] == model.predict(pd.DataFrame([row])).to_dict("records")
        for column, row in WRONG.items():
            for response in both_ways(pd.DataFrame([row]), [row]):
                assert (response.status_code, column in response.text) == (400, True)
        none = {"dataframe_split": {"columns": list(ROW), "data": []}}
        assert requests.post(f"{address}/invocations", json=none).json() == {"predictions": []}


def test_the_model_needs_neither_java_nor_pyspark_nor_sparksweep(folder):
    names = [line.partition("==")[0] for line in (folder / "requirements.txt").read_text().split()]
    assert names == ["mlflow", "numpy", "pandas", "pyarrow", "duckdb"]
    assert {file.suffix for file in folder.rglob("*.*")} <= {".json", ".npz", ".parquet", ".py", ".txt", ".yaml"}
    script = (
        "import sys; sys.modules.update(pyspark=None, sparksweep=None, sklearn=None, xgboost=None); import mlflow\n"
        f"print(mlflow.pyfunc.load_model({str(folder)!r}).predict([{ROW}]).prediction[0])"
    )
    assert finished(started(program=[sys.executable, "-c", script], env=os.environ | {"PATH": ""})).endswith(
        ("yes\n", "no\n")
    )


def test_an_expression_that_only_spark_knows_gets_a_spark_backed_pyfunc(cli):
    assert "needs Java" in cli("train", *saved(customers()), *ONE, "features.derive.sound=soundex(plan)")
    model = mlflow.pyfunc.load_model("models:/customers_churn@challenger")
    assert list(model.predict(pd.DataFrame([ROW]))) == ["prediction", "probability_no", "probability_yes"]


def test_a_model_of_format_1_opens_and_gives_its_answers():
    rows = pd.read_csv(FORMAT_1 / "rows.csv", dtype=str, keep_default_na=False)
    answers = pyfunc.Scorer(store.load(FORMAT_1 / "scorer")).predict(rows)
    pd.testing.assert_frame_equal(answers, pd.read_csv(FORMAT_1 / "answers.csv"), atol=1e-9)


def test_a_newer_format_is_refused():
    file = shutil.copytree(FORMAT_1 / "scorer", Path("newer")) / "model.json"
    file.write_text(json.dumps({"format": store.FORMAT + 1}))
    with pytest.raises(BadInput, match="Upgrade sparksweep"):
        store.load(file.parent)
