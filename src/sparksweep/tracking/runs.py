"""Open a command's run, write to runs, and end them truthfully."""

import os
import re
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import mlflow
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from sparksweep.config.secrets import scrub
from sparksweep.errors import UserError, reason

PARENT, NOTE, _COMMAND = "mlflow.parentRunId", "mlflow.note.content", "sparksweep.command"


@dataclass
class Entry:
    """What one run holds."""

    name: str
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    status: str = "FINISHED"
    run_id: str | None = None
    written: bool = False


def params(values: Mapping[str, Any]) -> dict[str, str]:
    """Any keys and values, within MLflow's limits."""
    return {_key(key): _value(value)[:6000] for key, value in values.items()}


def _key(key: str) -> str:
    allowed = re.sub(r"[^\w. -]", "_", key)[:230]
    return key if allowed == key else f"{allowed}_{zlib.crc32(key.encode()):08x}"


def _value(value: Any) -> str:
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, list | tuple) else str(value)


def write(client: MlflowClient, entry: Entry, model_id: str | None = None) -> None:
    assert entry.run_id
    now = int(time.time() * 1000)
    client.log_batch(
        entry.run_id,
        [Metric(key, value, now, 0, model_id=model_id) for key, value in entry.metrics.items()],
        [Param(key, value) for key, value in entry.params.items()],
        [RunTag(key, value[:5000]) for key, value in entry.tags.items()],
        synchronous=True,
    )


@dataclass(frozen=True)
class Opened:
    run: Run
    ours_to_end: bool


@contextmanager
def opened(
    client: MlflowClient, command: str, name: str, asked: str | None, default: str, nested: bool
) -> Iterator[Opened]:
    """The caller's run, or that of `mlflow run`, or a new one. `asked` and `default` name the experiment.

    A run holds one job, so further jobs, and those of a multirun, go below it.
    """
    from mlflow.tracking.context.registry import resolve_tags

    active = mlflow.active_run()
    outer_id = active.info.run_id if active else os.environ.get("MLFLOW_RUN_ID")
    outer = client.get_run(outer_id) if outer_id else None
    experiment_id = outer.info.experiment_id if outer else experiment(client, asked, default)
    if outer and asked and client.get_experiment(experiment_id).name != asked:
        raise UserError("This job joins a run that is already open, so tracking.experiment cannot apply. "
                        "Under `mlflow run`, use its --experiment-name.")  # fmt: skip
    if outer and not nested and _COMMAND not in outer.data.tags:
        run = outer
        client.set_tag(run.info.run_id, _COMMAND, command)
        if not active and re.fullmatch(r"[a-z]+-[a-z]+-[0-9]+", run.info.run_name or ""):  # a made-up name
            client.update_run(run.info.run_id, name=name)
    else:
        tags = {_COMMAND: command, "mlflow.source.name": f"sparksweep {command}"} | (
            {PARENT: outer_id} if outer_id else {}
        )
        run = client.create_run(experiment_id, tags={k: scrub(v) for k, v in resolve_tags(tags).items()}, run_name=name)
    ours = not (active and run is outer)
    try:
        yield Opened(run, ours)
    except BaseException as error:
        if ours:
            with suppress(Exception):  # the first failure is the one to report
                if isinstance(error, Exception):
                    client.set_tag(run.info.run_id, NOTE, scrub(reason(error)))
                client.set_terminated(run.info.run_id, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise


def experiment(client: MlflowClient, asked: str | None, default: str) -> str:
    if not asked and (chosen := mlflow.tracking.fluent._active_experiment_id or os.environ.get("MLFLOW_EXPERIMENT_ID")):
        return str(chosen)
    name = asked or os.environ.get("MLFLOW_EXPERIMENT_NAME") or default
    if (found := client.get_experiment_by_name(name)) is None:
        try:
            return client.create_experiment(name, tags={"mlflow.experimentKind": "custom_model_development"})
        except MlflowException:
            if (found := client.get_experiment_by_name(name)) is None:  # unless another job has just made it
                raise
    if found.lifecycle_stage != "active":
        raise UserError(f"The experiment {name!r} is deleted. Restore it, or set tracking.experiment to another name.")
    return str(found.experiment_id)
