"""Tables, models and processes for the tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests

from sparksweep.config import compose
from sparksweep.config.settings import Train
from sparksweep.search import grid
from sparksweep.search.folds import Folds
from sparksweep.spark.session import Spark
from sparksweep.table import load, source
from sparksweep.train import assemble

ROOT = Path(__file__).parents[1]
ONE = ("fill=median", "scaler=standard", "model=logistic", "model.logistic.reg_param=0.01", "split.folds=2")


def customers(rows=300, classes=2, seed=0):
    random = np.random.default_rng(seed)
    age, plan = random.normal(40, 12, rows).round(1), random.choice(["basic", "plus", "pro"], rows)
    visits = random.poisson(3, rows)
    risk = (age - 40) / 8 + 1.5 * (plan == "pro") - 0.3 * visits + random.logistic(size=rows) / 2
    names = np.array(["no", "yes"] if classes == 2 else ["low", "mid", "top"])
    return pd.DataFrame(
        {
            "customer_id": [f"{number:07}" for number in range(rows)],
            "age": np.where(random.random(rows) < 0.1, np.nan, age),
            "plan": np.where(random.random(rows) < 0.05, None, plan),
            "visits": visits,
            "churn": names[np.searchsorted([0] if classes == 2 else [-1.2, 0.5], risk)],
        }
    )


def saved(frame, name="customers.csv", label="churn"):
    """Write the table, and give the overrides that name it."""
    frame.to_csv(name, index=False)
    return f"data.path={name}", f"data.label={label}"


def settings_of(*overrides):
    return compose.load(Train, overrides)


def profiled(*overrides):
    settings = settings_of(*overrides)
    with Spark(settings.spark) as spark:
        return load.profile(source.read(settings, spark), settings, spark, settings.data.path)


def folds_of(*overrides):
    settings, table = settings_of(*overrides), profiled(*overrides)
    return Folds(load.rows_of(table, settings), table.roles, settings.split.seed)


def candidate_of(*overrides):
    return grid.candidates(settings_of(*overrides))[0]


def model_of(*overrides):
    """The first candidate, fitted in memory."""
    candidate = candidate_of(*overrides)
    member = folds_of(*overrides).fit(candidate.recipe, candidate.learner, None)
    return assemble([member], (), profiled(*overrides), settings_of(*overrides))


def runs_of(client):
    """The parent runs and the child runs, oldest first."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    runs = client.search_runs(experiments, order_by=["attributes.start_time"])
    return [[run for run in runs if ("mlflow.parentRunId" in run.data.tags) == nested] for nested in (False, True)]


def started(*words, program=(sys.executable, "-m", "sparksweep"), **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*program, *map(str, words)], **pipes | options)


def finished(process, status=0):
    try:
        output = process.communicate(timeout=400)[0]
    finally:
        end(process)
    assert process.returncode == status, output
    return output


def read_until(process, words):
    seen = ""
    while words not in seen:
        line = process.stdout.readline()
        assert line, seen
        seen += line


def end(process):
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()
        process.wait()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(requests.ConnectionError):
            if found := condition():
                return found
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serving(folder, *words, port=None):
    port = port or free_port()
    with (folder / "server.log").open("w") as log:
        options = {"cwd": folder, "stdout": log, "env": os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}}
        process = started(*words, "--host", "127.0.0.1", "--port", port, "--workers", 1, program=["mlflow"], **options)
    try:
        wait_for(lambda: process.poll() is not None or requests.get(f"http://127.0.0.1:{port}/health", timeout=30).ok)
        assert process.poll() is None, (folder / "server.log").read_text()
        yield process, f"http://127.0.0.1:{port}"
    finally:
        end(process)


def mlflow_server(folder, empty_store, port=None):
    if not (folder / "server.db").exists():
        shutil.copy(empty_store, folder / "server.db")
    return serving(folder, "server", "--backend-store-uri", f"sqlite:///{folder / 'server.db'}", port=port)
