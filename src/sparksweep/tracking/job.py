"""Track a training job. A store that goes away does not stop it."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mlflow import MlflowClient

from sparksweep.config.compose import AXES, flat
from sparksweep.config.secrets import scrub
from sparksweep.config.settings import Train
from sparksweep.errors import UserError, reason
from sparksweep.search.results import Board, Result
from sparksweep.table.load import Profile
from sparksweep.tracking import runs, store
from sparksweep.tracking.record import Record
from sparksweep.tracking.runs import Entry


class Job:
    def __init__(self, client: MlflowClient, record: Record, taken: set[str]) -> None:
        self.record, self._client, self._taken = record, client, taken
        self._children: dict[Result, Entry] = {}
        self._reachable = True
        # A database takes one writer at a time; a server's latency is worth overlapping.
        self._writers = ThreadPoolExecutor(4 if client.tracking_uri.startswith(("http", "databricks")) else 1)

    def _later(self, action: Callable[..., None], *arguments: Any) -> None:
        def attempt() -> None:
            try:
                if self._reachable:
                    action(self._client, *arguments)
            except Exception:  # `publish` tries again, and reports
                self._reachable = False

        self._writers.submit(attempt)

    def wait(self) -> None:
        self._writers.shutdown()

    def params(self, values: dict[str, Any]) -> None:
        """MLflow refuses a second value for a key, and the run may be the caller's."""
        self.record.parent.params |= {k: v for k, v in runs.params(values).items() if k not in self._taken}

    def table(self, table: Profile, name: str, path: str) -> None:
        self.params({"data.digest": table.digest, "data.rows": table.total})
        kinds = [{"name": c.name, "type": "double" if c.kind == "number" else "string"} for c in table.columns[:200]]
        self.record.dataset = {"name": name[:250], "digest": table.digest, "source": json.dumps({"uri": path})}
        self.record.dataset |= {"source_type": "local", "schema": json.dumps({"mlflow_colspec": kinds})}
        self.record.dataset["profile"] = json.dumps({"num_rows": table.total})

    def candidate(self, result: Result) -> None:
        child = Entry(result.name, runs.params(result.params), result.metrics)
        if result.error:
            child.status, child.tags = "FAILED", dict.fromkeys((runs.NOTE, "error"), scrub(result.error))
        self._children[result] = child
        self.record.children.append(child)
        self._later(self.record.log_child, child)

    def outcome(self, board: Board) -> None:
        self.wait()
        for result, child in self._children.items():
            if result.refitted:
                child.metrics, child.written = result.metrics, False
        winner, parent = board.winner, self.record.parent
        self.params({f"best.{key}": value for key, value in winner.params.items()})
        parent.metrics = winner.metrics
        parent.tags[runs.NOTE] = re.sub(
            r"([\\`<\[!])", r"\\\1", f"{winner.name}, cv_{board.metric} {winner.cv(board.metric):.4f}"
        )
        if board.cut_short:
            parent.tags["search.skipped"] = str(board.cut_short)

    def publish(self, folder: Path, check: Callable[[], object]) -> None:
        """Log the results, and then the model if `check` lets it through."""
        with suppress(Exception):  # while the check runs; a failure comes again below
            self.record.log_results(self._client, folder)
        check()
        try:
            self.record.log_results(self._client, folder)
            self.record.log_model(self._client, folder)
        except Exception as error:
            cause = "the server does not answer" if "Max retries" in str(error) else reason(error)
            kept = self.record.keep(folder)
            raise UserError(
                f"The model is trained, but MLflow did not take it: {cause}.\nIt is saved in {kept}. "
                f"To log and register it later:\n  sparksweep publish {shlex.quote(f'folder={kept}')}"
            ) from None


@contextmanager
def tracked(settings: Train, table: str, nested: bool) -> Iterator[Job]:
    names = {"table": _plain(table), "label": _plain(settings.data.label or "")}
    registered = settings.registry.name and re.sub(
        r"\{(table|label)\}", lambda key: names[key[1]], settings.registry.name
    )
    if registered is not None and not re.fullmatch(r"[^/:@%?#]{1,250}", registered):
        raise UserError(f"registry.name={registered} cannot be part of a model's URI. Use a name without / : @ % ? #")
    config, default = settings.given.config, "{table}_{label}".format(**names)
    preset = [o.partition("=")[2] for o in settings.given.overrides if o.lstrip("+").startswith("experiment=")]
    name = f"{preset[-1] if preset else 'sweep'} on {table}"
    with (
        store.connected() as client,
        runs.opened(client, "train", name, settings.tracking.experiment, default, nested) as opened,
    ):
        run = opened.run
        record = Record(run.info.experiment_id, Entry(name, run_id=run.info.run_id), opened.ours_to_end, registered)
        job = Job(client, record, set(run.data.params))
        job.params({key: value for key, value in flat(config) if not key.endswith(".kind") and value not in (None, [])})
        job.params({f"grid.{axis}": list(config[axis]) for axis in AXES})
        runs.write(client, record.parent)
        try:
            yield job
        finally:
            job.wait()


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:100]
