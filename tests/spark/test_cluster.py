import os
import sys
from pathlib import Path

import pyspark
import pytest
from support import customers, end, finished, free_port, runs_of, saved, started, wait_for

GRID = (
    "fill=mean",
    "scaler=standard",
    "model=[random_forest,logistic]",
    "model.logistic.reg_param=0.01",
    "split.folds=3",
)


@pytest.fixture
def cluster(tmp_path):
    """A standalone master's URL, and its two workers."""
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": str(Path(pyspark.__file__).parent)}
    environment |= {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false",
    }
    port, daemons = free_port(), []

    def daemon(name, *words):
        with Path(f"daemon{len(daemons)}.log").open("w") as log:
            program = [f"{environment['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{name}"]
            daemons.append(
                started("--host", "127.0.0.1", "--webui-port", 0, *words, program=program, env=environment, stdout=log)
            )

    try:
        daemon("master.Master", "--port", port)
        wait_for(lambda: "ALIVE" in Path("daemon0.log").read_text())
        for index in range(2):
            daemon(
                "worker.Worker",
                "--cores",
                1,
                "--memory",
                "1g",
                "--work-dir",
                tmp_path / f"worker{index}",
                f"spark://127.0.0.1:{port}",
            )
        wait_for(lambda: Path("daemon0.log").read_text().count("Registering worker") == 2)
        yield f"spark://127.0.0.1:{port}", daemons[1:]
    finally:
        for process in daemons:
            end(process)


def test_both_engines_give_the_local_scores_even_when_a_worker_dies(cli, client, cluster, tmp_path):
    (master, workers), table = cluster, (*saved(customers()), *GRID)
    remote = (f"spark.master={master}", f"spark.scratch={tmp_path / 'scratch'}")
    assert "needs spark.scratch" in finished(started("train", remote[0]), 1)

    def has_run_a_task():
        return any("Finished task" in log.read_text() for log in tmp_path.glob("worker0/*/*/stderr"))

    for engine in ("memory", "mllib"):
        cli("train", *table, f"engine={engine}")
        job = started(
            "train",
            *table,
            *remote,
            f"engine={engine}",
            "spark.conf.spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
        )
        if engine == "memory":
            wait_for(has_run_a_task)
            assert job.poll() is None
            end(workers[0])
        assert "failed" not in finished(job)
        local, on_cluster = runs_of(client)[0][-2:]
        assert on_cluster.data.params["best.model"] == local.data.params["best.model"]
        assert on_cluster.data.metrics == pytest.approx(local.data.metrics, abs=1e-6)
    assert len(runs_of(client)[1]) == 4 * 5
    assert not list((tmp_path / "scratch").iterdir())
