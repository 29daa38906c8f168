"""Everything that a training job logs, as plain data that can wait on disk for a store that is away."""

import json
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput
from mlflow.exceptions import MlflowException
from mlflow.models import Model

from sparksweep.errors import UserError
from sparksweep.tracking import runs
from sparksweep.tracking.runs import Entry
from sparksweep.tracking.store import CHALLENGER

MODEL, ARTIFACTS, _FILE = "model", "artifacts", "record.json"


@dataclass
class Record:
    experiment_id: str
    parent: Entry
    ours_to_end: bool
    registry_name: str | None
    children: list[Entry] = field(default_factory=list)
    dataset: dict[str, str] = field(default_factory=dict)
    model_id: str | None = None
    version: str | None = None

    @property
    def model_uri(self) -> str:
        return f"models:/{self.registry_name}/{self.version}" if self.version else f"models:/{self.model_id}"

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / _FILE).is_file():
            raise UserError(f"{folder} is not a folder that `sparksweep train` left to be logged. Check folder=.")
        saved = json.loads((folder / _FILE).read_text(encoding="utf-8"))
        return cls(**saved | {"parent": Entry(**saved["parent"]), "children": [Entry(**c) for c in saved["children"]]})

    def join(self, client: MlflowClient) -> None:
        """Make sure that this store has the job's run. Any other store gets the whole job anew."""
        try:
            client.get_run(self.parent.run_id or "")
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            self.experiment_id = runs.experiment(client, None, self.registry_name or self.dataset["name"])
            self.model_id, self.version, self.ours_to_end = None, None, True
            for entry in (self.parent, *self.children):
                entry.run_id, entry.written = None, False
            self.parent.run_id = client.create_run(self.experiment_id, run_name=self.parent.name).info.run_id

    def log_child(self, client: MlflowClient, child: Entry) -> None:
        if child.written:
            return
        if child.run_id is None:
            tags = {runs.PARENT: self.parent.run_id}
            child.run_id = client.create_run(self.experiment_id, tags=tags, run_name=child.name[:250]).info.run_id
        runs.write(client, child)
        client.set_terminated(child.run_id, child.status)
        child.written = True

    def log_results(self, client: MlflowClient, folder: Path) -> None:
        """All but the model."""
        for child in self.children:
            self.log_child(client, child)
        if not self.parent.written:
            assert self.parent.run_id
            lineage = DatasetInput(Dataset(**self.dataset), [InputTag("mlflow.data.context", "training")])
            client.log_inputs(self.parent.run_id, [lineage])
            client.log_artifacts(self.parent.run_id, str(folder / ARTIFACTS))
            self.parent.written = True

    def log_model(self, client: MlflowClient, folder: Path) -> None:
        """The alias moves last, so that it only ever points at a whole model."""
        run_id = self.parent.run_id
        assert run_id
        if self.model_id is None:
            best = {key: value for key, value in self.parent.params.items() if key.startswith("best.")}
            self.model_id = client.create_logged_model(self.experiment_id, MODEL, run_id, params=best).model_id
        described = Model.load(folder / MODEL)
        described.run_id, described.model_id = run_id, self.model_id
        described.save(folder / MODEL / "MLmodel")
        client.log_model_artifacts(self.model_id, str(folder / MODEL))
        client.finalize_logged_model(self.model_id, "READY")
        if not (outputs := client.get_run(run_id).outputs) or self.model_id not in [
            o.model_id for o in outputs.model_outputs
        ]:
            client.log_outputs(run_id, [LoggedModelOutput(self.model_id, 0)])
        runs.write(client, self.parent, self.model_id)
        with _uninterrupted():
            if self.registry_name:
                self._register(client, self.registry_name)
            if self.ours_to_end:
                client.set_terminated(run_id)

    def _register(self, client: MlflowClient, name: str) -> None:
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code not in ("RESOURCE_ALREADY_EXISTS", "ALREADY_EXISTS"):
                raise
        if self.version is None:
            source, about = f"models:/{self.model_id}", self.parent.tags[runs.NOTE]
            made = client.create_model_version(
                name, source, self.parent.run_id, description=about, model_id=self.model_id
            )
            self.version = str(made.version)
        with suppress(MlflowException):  # two jobs may both find no alias to replace; the second try finds one
            return client.set_registered_model_alias(name, CHALLENGER, self.version)
        return client.set_registered_model_alias(name, CHALLENGER, self.version)

    def keep(self, folder: Path) -> Path:
        """Copy the job's folder to where it outlives the job."""
        kept = Path(f"sparksweep-unlogged-{self.parent.run_id}").resolve()
        shutil.copytree(folder, kept, dirs_exist_ok=True)
        self.save(kept)
        return kept


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stopping = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in stopping}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
