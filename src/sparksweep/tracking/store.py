"""Reach MLflow: quietly, without a long wait for a server that is down, and safely when the store is new."""

import logging
import os
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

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
    """MLflow builds a SQLite store in place, where another job may find it half made. So build it elsewhere."""
    from mlflow import MlflowClient

    file = Path(unquote(uri.removeprefix("sqlite:///").partition("?")[0]))
    if not uri.startswith("sqlite:///") or file.name == ":memory:" or file.exists():
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    whole = file.with_name(f".{file.name}.{uuid.uuid4().hex}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        MlflowClient(f"sqlite:///{folder}/new.db")
        try:
            with closing(sqlite3.connect(f"{folder}/new.db")) as new, closing(sqlite3.connect(whole)) as copy:
                new.backup(copy)
            with suppress(OSError):  # another job was first, or there are no links here and MLflow must do it
                os.link(whole, file)
        finally:
            whole.unlink(missing_ok=True)
