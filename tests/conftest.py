import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.pop("SPARKSWEEP_DEBUG", None)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    """The suite's one session. Jobs in this process find it, as they would a notebook's."""
    from sparksweep.config.settings import Cluster
    from sparksweep.spark.jvm import Jvm

    jvm = Jvm(Cluster("local[2]", {"spark.driver.memory": "3g"}, None), long_job=False)
    yield jvm.session
    jvm.stop(gently=True)


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from mlflow import MlflowClient

    file = tmp_path_factory.mktemp("empty") / "mlflow.db"
    MlflowClient(f"sqlite:///{file}")
    return file


@pytest.fixture(autouse=True)
def _in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_RUN_ID", "MLFLOW_EXPERIMENT_ID"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def client(tmp_path, empty_store, monkeypatch):
    """A store of the test's own."""
    from mlflow import MlflowClient

    shutil.copy(empty_store, tmp_path / "mlflow.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    return MlflowClient()


@pytest.fixture
def cli(spark, client, capsys):
    """Run a command in this process, check its exit status, and give what it printed."""
    from sparksweep.cli import main

    def run(*words, status=0):
        capsys.readouterr()
        found, (out, err) = main([str(word) for word in words]), capsys.readouterr()
        assert found == status, out + err
        return out + err

    return run


@pytest.fixture(scope="session")
def served_store(tmp_path_factory, empty_store):
    """The address of a real `mlflow server`, with proxied artifacts."""
    from support import mlflow_server

    with mlflow_server(tmp_path_factory.mktemp("server"), empty_store) as (_, address):
        yield address
