import os
import resource
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ONE, customers, finished, saved, started

MODEL = "model_uri=models:/customers_churn@challenger"


@pytest.fixture
def predict(cli):
    cli("train", *saved(customers()), *ONE)

    def run(frame, *overrides, status=0, **how):
        frame.to_csv("new.csv", index=False, **how)
        return cli("predict", MODEL, "input=new.csv", "output=out.csv", *overrides, status=status)

    return run


def written():
    return pd.read_csv("out.csv", dtype={"customer_id": str})


def test_each_row_comes_back_in_order_the_same_from_any_engine_or_dialect(predict, cli):
    frame = customers(50, seed=1)
    frame.loc[:2, "plan"], frame.loc[0, "customer_id"] = "gold", "9007199254740993"
    output, plain = predict(frame), written()
    assert list(plain) == ["customer_id", "prediction", "probability_no", "probability_yes"]
    assert list(plain.customer_id) == list(frame.customer_id)
    assert "Unseen or rare levels: 3 (plan 3)" in output
    assert f"age {frame.age.isna().sum()}" in output
    assert f"On 50 labelled rows: accuracy {np.mean(plain.prediction == frame.churn):.4f}" in output
    predict(frame, "engine=spark")
    pd.testing.assert_frame_equal(written(), plain, atol=1e-9)
    predict(frame[["visits", "plan", "age", "customer_id"]], sep=";", decimal=",", encoding="utf-16")
    pd.testing.assert_frame_equal(written(), plain)
    cli("predict", MODEL, "input=new.csv", "output=out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), plain)
    predict(frame[:0])
    assert written().shape == (0, 4)


def test_formulas_stay_text_and_numbers_stay_numbers(predict):
    predict(customers(5).assign(customer_id=["=1+1", "@cmd", "-5", "+a,b", "-1.5e3"]))
    assert list(written().customer_id) == ["'=1+1", "'@cmd", "-5", "'+a,b", "-1.5e3"]


def test_a_failure_names_its_cause_and_leaves_the_old_output(predict):
    Path("out.csv").write_text("old")
    frame = customers(2000)
    assert "needs: 'age'. Is it 'agee'?" in predict(frame.rename(columns={"age": "agee"}), status=1)
    assert "Column 'age', row 2: 'old' is not a number" in predict(frame[:2].assign(age=["1", "old"]), status=1)
    assert "is the input" in predict(frame, "output=./new.csv", status=1)
    assert "cannot be written" in predict(frame, "output=new.csv/out.csv", status=1)
    assert "cannot be loaded" in predict(frame, "model_uri=models:/nothing@champion", status=1)

    def as_if_the_disk_were_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    no_java = os.environ | {"JAVA_HOME": "/nowhere"}
    job = started("predict", MODEL, "input=new.csv", "output=out.csv", preexec_fn=as_if_the_disk_were_full, env=no_java)
    assert finished(job, 1).startswith("out.csv cannot be written: File too large")
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".sparksweep*"))
