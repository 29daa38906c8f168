import re
from pathlib import Path

import mlflow.spark
import numpy as np
import pandas as pd
import pytest
from support import ONE, ROOT, customers, folds_of, runs_of, saved

from sparksweep.fitted.values import to_arrow
from sparksweep.table.rows import TEST


def test_the_default_job_is_tracked_and_registered_and_its_model_is_the_tested_one(cli, client, spark):
    output = cli("train")
    assert all(words in output for words in ("891 rows", "left out: an id", "left out: free text", "test rows 178"))
    (parent,), children = runs_of(client)
    assert len(children) == 60
    assert {run.info.status for run in (parent, *children)} == {"FINISHED"}
    assert {"best.fill", "best.scaler", "best.model", "data.digest", "split.folds"} <= parent.data.params.keys()
    assert {
        f"{p}_{m}" for p in ("cv", "train", "test") for m in ("accuracy", "log_loss", "auc", "f1")
    } <= parent.data.metrics.keys()
    assert parent.data.metrics["cv_accuracy"] == pytest.approx(max(run.data.metrics["cv_accuracy"] for run in children))
    tested = sorted(run.data.params["model"] for run in children if "test_accuracy" in run.data.metrics)
    assert tested == ["decision_tree", "gbt", "logistic", "random_forest"]
    assert client.get_model_version_by_alias("titanic_Survived", "challenger").run_id == parent.info.run_id

    model = mlflow.spark.load_model("models:/titanic_Survived@challenger")
    assert all(type(stage).__module__.startswith("pyspark.ml.") for stage in model.stages)
    test = folds_of().rows.held_out(TEST)
    rows = spark.createDataFrame(pd.DataFrame({v.name: to_arrow(x).to_pandas() for v, x in test.viewed.items()}))
    predicted = [row.predicted_label for row in model.transform(rows).collect()]
    assert np.mean(predicted == test.y) == parent.data.metrics["test_accuracy"]


def test_kaggle_forest_matches_its_tutorial_and_makes_a_submission(cli, client):
    cli("train", "experiment=kaggle_forest")
    assert runs_of(client)[0][0].data.metrics["train_accuracy"] == pytest.approx(0.843, abs=0.02)
    cli(
        "predict",
        "model_uri=models:/titanic_Survived@challenger",
        "input=bundled:titanic_test.csv",
        "output=s.csv",
        "format=kaggle",
    )
    header, *lines = Path("s.csv").read_text().splitlines()
    assert header == "PassengerId,Survived"
    assert [line[:-1] for line in lines] == [f"{number}," for number in range(892, 1310)]
    assert {line[-1] for line in lines} == {"0", "1"}


def test_groups_tree_gives_its_tutorials_figures(cli, client):
    output = cli("train", "experiment=groups_tree", "split.test=0", "split.folds=2")
    assert "decision_tree mode none (train_accuracy 0.7979)" in output
    assert "logistic_sgd mode none (train_accuracy 0.7857)" in output
    assert re.search(r"-0.641 +class\s+-0.189 +age\s+1.247 +sex", output)
    tree = Path(client.download_artifacts(runs_of(client)[0][0].info.run_id, "decision_tree.txt", ".")).read_text()
    assert tree.startswith("if sex in [man]")


def test_kaggle_best_beats_the_tutorial_and_needs_no_jvm_to_score(cli, client):
    assert "needs Java" not in cli("train", "experiment=kaggle_best")
    assert runs_of(client)[0][0].data.metrics["cv_accuracy"] > 0.84


def test_auto_blends_three_classes(cli, client):
    cli("train", "experiment=auto", *saved(customers(200, classes=3), "c.csv"))
    (parent,), children = runs_of(client)
    assert "blend" in {run.data.params["model"] for run in children}
    assert parent.data.metrics["cv_log_loss"] == min(run.data.metrics["cv_log_loss"] for run in children)


def test_a_winning_tree_is_printed_in_the_tables_own_units(cli):
    cuts = re.findall(r"if age <= ([0-9.]+)", cli("train", *saved(customers()), "model=decision_tree", "scaler=minmax"))
    assert 20 < float(cuts[0]) < 60


@pytest.mark.parametrize("engine", ["memory", "mllib"])
def test_a_rare_class_and_a_nearly_empty_column_crash_nothing(cli, engine):
    frame = customers(80).assign(note=[1.5] + [None] * 79, tag=["x"] + [None] * 79)
    frame.loc[3, "churn"] = "maybe"
    small = (
        "model.gbt.max_iter=2",
        "model.logistic.reg_param=0.1",
        "model.decision_tree.max_depth=2",
        "fill=group_median",
        "scaler=robust",
    )
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/three.yaml").write_text(
        "# @package _global_\ndefaults: [override /model: [gbt, logistic, decision_tree]]"
    )
    output = cli(
        "train", *saved(frame), "--config-dir", "conf", "experiment=three", *small, "split.folds=2", f"engine={engine}"
    )
    assert "failed" not in output
    assert ("gbt cannot run: MLlib boosts two classes only" in output) == (engine == "mllib")


def test_a_winner_that_has_learnt_nothing_says_so(cli):
    frame = customers().assign(churn=np.where(np.arange(300) % 5, "no", "yes"))
    assert "no better than always guessing" in cli("train", *saved(frame), *ONE, "registry.name=null")


def test_a_table_beyond_memory_is_fitted_whole_by_mllib(cli, client, monkeypatch):
    frame = customers(20_000).assign(shop=[f"s{n % 40}" for n in range(20_000)])
    table = (
        *saved(frame),
        "fill=mean",
        "scaler=none",
        "model=decision_tree",
        "model.decision_tree.max_depth=2",
        "split.folds=2",
    )
    monkeypatch.setenv("SPARKSWEEP_MEMORY_MB", "4")
    output = cli("train", *table, "features.many_levels=true", "split.test=0")
    assert "Engine: mllib (the table is beyond this machine's memory)" in output
    assert sum(int(count.replace(",", "")) for count in re.findall(r"of ([0-9,]+) rows\)", output)) == 20_000
    assert "was trained on" in cli("promote", "name=customers_churn", "input=customers.csv", status=1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["data.path=customer.csv"], "does not exist. Did you mean 'customers.csv'?"),
        (["data.label=chrun"], "Did you mean 'churn'?"),
        (["data.drop=[agee]"], "Did you mean 'age'?"),
        (["data.label=country"], "only one class"),
        (["data.label=age"], "looks like a measurement"),
        (["features.codes.plan=[basic,plus]"], "'pro' is not one of the declared codes"),
        (["data.label=plan", "model=logistic_sgd"], "two classes only"),
        (["model=extra_trees", "engine=mllib"], "MLlib has no extra trees"),
    ],
)
def test_bad_input_gets_a_short_message_and_registers_nothing(cli, client, overrides, message):
    output = cli("train", *saved(customers().assign(country="NO")), *overrides, status=1)
    assert message in output
    assert "Traceback" not in output
    assert [run.info.status for run in runs_of(client)[0]] == ["FAILED"]
    assert not client.search_registered_models()


def test_a_failed_candidate_is_a_failed_child_and_the_rest_go_on(cli, client):
    table = saved(customers().assign(size=[1e200, 2e200] * 150))
    cli("train", *table, *ONE, "scaler=none", "model=[logistic,decision_tree]")
    (failed,) = [run for run in runs_of(client)[1] if run.info.status == "FAILED"]
    assert "too large" in failed.data.tags["error"]
    assert client.get_registered_model("customers_churn").aliases


def test_describe_shows_the_table_and_logs_nothing(cli, client):
    output = cli("describe", f"data.path={ROOT / 'data/titanic.csv'}")
    assert re.search(r"Age +number +177 +29.6991 +14.5265 +0.42 +80", output)
    assert "A sample of rows, with seed 0" in output
    assert runs_of(client) == [[], []]


def test_each_job_of_a_multirun_is_a_parent_run(cli, client):
    cli("train", "-m", *saved(customers()), *ONE, "split.seed=1,2")
    assert [run.data.params["split.seed"] for run in runs_of(client)[0]] == ["1", "2"]
