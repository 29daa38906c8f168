import os
import re
import shlex
import signal
from pathlib import Path

import psutil
import pytest
from mlflow import MlflowClient
from support import (
    ONE,
    customers,
    end,
    finished,
    free_port,
    mlflow_server,
    read_until,
    runs_of,
    saved,
    started,
    wait_for,
)

SLOW = ("model=[logistic,gbt]", "model.gbt.max_iter=3000", "model.gbt.max_depth=[4,5,6]")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job_leaves_no_jvm_and_no_model_and_keeps_its_candidates(client, number):
    job = started("train", *SLOW)
    wait_for(lambda: [run for run in runs_of(client)[1] if run.info.status == "FINISHED"])
    descendants = psutil.Process(job.pid).children(recursive=True)
    job.send_signal(number)
    output = finished(job, -number if number == signal.SIGKILL else 128 + number)
    assert descendants
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in descendants), 30)
    (parent,), children = runs_of(client)
    assert not client.search_registered_models()
    if number != signal.SIGKILL:
        assert (parent.info.status, {run.info.status for run in children}) == ("KILLED", {"FINISHED"})
        assert "Traceback" not in output


def test_four_jobs_at_once_on_a_new_store_all_register_quietly_and_keep_their_secrets():
    secret = "spark.conf.spark.hadoop.fs.s3a.secret.key=hunter22"
    outputs = [finished(job) for job in [started("train", *ONE, secret) for _ in range(4)]]
    client = MlflowClient(f"sqlite:///{Path('mlflow.db').resolve()}")
    assert sorted(version.version for version in client.search_model_versions()) == [1, 2, 3, 4]
    assert sorted(file.name for file in Path().iterdir()) == ["mlflow.db", "mlruns"]
    assert not re.search("WARN|INFO|Warning|hunter22", "".join(outputs))
    assert not any(b"hunter22" in file.read_bytes() for file in Path().rglob("*") if file.is_file())


def test_a_server_that_is_down_is_reported_without_its_password(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter22@127.0.0.1:{free_port()}")
    output = cli("train", status=1)
    assert "does not answer" in output
    assert "hunter22" not in output


def test_a_server_that_goes_away_does_not_cost_the_model(tmp_path, empty_store, cli, monkeypatch):
    port = free_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    with mlflow_server(tmp_path, empty_store, port) as (server, _):
        job = started("train", *saved(customers()), *ONE, env=os.environ | {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"})
        read_until(job, "Engine:")
        end(server)
    command = shlex.split(finished(job, 1).splitlines()[-1])
    with mlflow_server(tmp_path, empty_store, port):
        cli(*command[1:])
        (parent,), (child,) = runs_of(MlflowClient())
        assert (parent.info.status, child.data.params["model"]) == ("FINISHED", "logistic")
        assert "Wrote 300" in cli(
            "predict", "model_uri=models:/customers_churn@challenger", "input=customers.csv", "output=o.csv"
        )


def test_without_java_one_line_says_what_to_install():
    assert finished(started("train", env=os.environ | {"JAVA_HOME": "/nowhere"}), 1).startswith("Spark needs Java 17")
