"""Reach MLflow: quietly, without a long wait for a server that is down, and safely when the store is new."""

import logging
import os
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import platformdirs

from sparksweep.config.secrets import scrub
from sparksweep.errors import UserError, reason

if TYPE_CHECKING:
    from mlflow import MlflowClient

CHALLENGER, CHAMPION = "challenger", "champion"
# MLflow's defaults retry for over four minutes.
_PATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}
_QUIET = {"MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false", "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true"}
_IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "5"}


@contextmanager
def _defaults(variables: Mapping[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextmanager
def connected() -> Iterator["MlflowClient"]:
    import mlflow

    loggers = {logger: logger.level for logger in map(logging.getLogger, ("mlflow", "alembic", "urllib3"))}
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        client = _answering(mlflow.get_tracking_uri())
        with _defaults(_PATIENT | _QUIET):
            yield client
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)


def _answering(uri: str) -> "MlflowClient":
    from mlflow import MlflowClient

    try:
        with _defaults(_IMPATIENT):
            _create_if_new(uri)
            client = MlflowClient()
            client.search_experiments(max_results=1)
    except Exception as error:
        cause = "it does not answer" if "Max retries" in str(error) else reason(error)
        raise UserError(scrub(f"MLflow at {uri} cannot be used: {cause}. Check it, and MLFLOW_TRACKING_URI.")) from None
    return client


def _create_if_new(uri: str) -> None:
    """MLflow builds a SQLite store in place, where another job may find it half made. So put a whole one there."""
    file = Path(unquote(uri.removeprefix("sqlite:///").partition("?")[0]))
    if uri.startswith("sqlite:///") and file.name != ":memory:" and not file.exists():
        # Building one takes seconds, so the first is kept for the next.
        kept = platformdirs.user_cache_path("sparksweep") / f"empty-mlflow-{version('mlflow')}.db"
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            empty = kept if kept.exists() else _built(Path(folder, "empty.db"))
            _copy_whole(empty, kept)
            _copy_whole(empty, file)


def _built(file: Path) -> Path:
    from mlflow import MlflowClient

    MlflowClient(f"sqlite:///{file}")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM experiments")  # the default one, which names this directory
    return file


def _copy_whole(source: Path, target: Path) -> None:
    """Never over a file. If it cannot be done, MLflow will build the store itself, or say why it cannot."""
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    with suppress(OSError):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(shutil.copyfile(source, partial), target)
        finally:
            partial.unlink()
