"""Tables behind a URI. Hadoop's viewfs mounts a folder here, which Spark then reaches only as it would a remote one."""

import uuid
from pathlib import Path

import pandas as pd
import pytest
from support import ONE, customers, runs_of, saved


@pytest.fixture
def mounted(spark, tmp_path):
    name = f"t{uuid.uuid4().hex}"
    for link in ("here", "also"):
        spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{name}.link./{link}", tmp_path.as_uri())
    return f"viewfs://{name}"


def test_a_remote_table_trains_and_scores_as_the_local_one_does(cli, client, mounted):
    cli("train", *saved(customers()), *ONE)
    Path("parts").mkdir()
    for index, part in enumerate((customers()[:100], customers()[100:])):
        part.to_csv(f"parts/{index}.csv", index=False, sep=";", decimal=",")
    cli("train", f"data.path={mounted}/here/parts", "data.label=churn", *ONE)
    local, remote = (run.data.metrics["cv_log_loss"] for run in runs_of(client)[0])
    assert remote == pytest.approx(local)

    model, before = "model_uri=models:/parts_churn@challenger", Path("parts/1.csv").read_bytes()
    Path("remote.csv").write_text("old")
    cli("predict", model, "input=customers.csv", "output=local.csv")
    cli("predict", model, f"input={mounted}/here/parts", f"output={mounted}/here/remote.csv")
    pd.testing.assert_frame_equal(pd.read_csv("remote.csv"), pd.read_csv("local.csv"), atol=1e-9)
    over_input = (f"input={mounted}/here/parts", f"output={mounted}/also/parts/1.csv")
    assert "is the input" in cli("predict", model, *over_input, status=1)
    assert Path("parts/1.csv").read_bytes() == before
    assert "does not exist" in cli("describe", f"data.path={mounted}/here/none.csv", "data.label=churn", status=1)


def test_spark_reads_a_remote_table_that_is_too_large_to_copy(cli, mounted, monkeypatch):
    customers(3000).to_csv("large.csv", index=False, sep=";")
    monkeypatch.setenv("SPARKSWEEP_MEMORY_MB", "4")
    assert "3,000 rows" in cli("describe", f"data.path={mounted}/here/large.csv", "data.label=churn")
    with Path("large.csv").open("a") as file:
        file.write("0003000;40.0;basic\n")
    refusal = cli("describe", f"data.path={mounted}/here/large.csv", "data.label=churn", status=1)
    assert "Malformed CSV record: 0003000;40.0;basic" in refusal
