import mlflow
import pytest
from support import ONE, customers, runs_of

import sparksweep


def test_a_sweep_uses_the_callers_session_and_run_and_stops_neither(spark, client):
    with mlflow.start_run() as run:
        mlflow.log_param("split.seed", "mine")
        first = sparksweep.sweep(customers(), "data.label=churn", *ONE)
        second = sparksweep.sweep(spark.createDataFrame(customers()), "data.label=churn", *ONE)
        assert client.get_run(run.info.run_id).info.status == "RUNNING"
    assert spark.range(3).count() == 3
    assert first.run_id == run.info.run_id
    assert second.run_id in [child.info.run_id for child in runs_of(client)[1]]
    assert first.leaderboard.cv_accuracy[0] == second.leaderboard.cv_accuracy[0] > 0.7
    assert len(mlflow.pyfunc.load_model(first.model_uri).predict(customers(3))) == 3


def test_a_dataframe_needs_its_label_named():
    with pytest.raises(sparksweep.UserError, match=r"data\.label"):
        sparksweep.sweep(customers())
