"""Spark as one job sees it: a session, and a scratch folder that every node reaches."""

import sys
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from sparksweep.config.settings import Cluster
from sparksweep.errors import UserError
from sparksweep.spark.jvm import Jvm, is_local

_ours: Jvm | None = None  # kept between jobs, so a multirun starts Java once
_launching = threading.Lock()


def stop(gently: bool = True) -> None:
    """End the JVM if we launched it. A caller's session is left alone."""
    global _ours
    if _ours:
        _ours.stop(gently)
        _ours = None


def callers_session() -> Any:
    if _ours or "pyspark.sql" not in sys.modules:
        return None
    from pyspark.sql import SparkSession

    return SparkSession.getActiveSession() or SparkSession._instantiatedSession


class Spark:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._callers = cluster, callers_session()
        master = cluster.master
        if self._callers:
            if not hasattr(self._callers, "_jsc"):
                raise UserError("This is a Spark Connect session, and MLflow's Spark flavour needs a classic one.")
            master = self._callers.sparkContext.master
            if cluster.conf or cluster.master not in ("local[*]", master):
                raise UserError("A Spark session is already running. Set spark.master and spark.conf on that session.")
        self.on_cluster = not is_local(master)
        self._local = tempfile.TemporaryDirectory(prefix="sparksweep-", ignore_cleanup_errors=True)
        self.folder = Path(self._local.name)
        self._shared = f"{cluster.scratch.rstrip('/')}/sparksweep-{uuid.uuid4().hex}" if cluster.scratch else None
        self._shared_is_used = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if _ours and _ours.has_started and not failure:
            with suppress(Exception):
                _ours.remember_classes()
        if self._shared and self._shared_is_used:
            with suppress(Exception):  # the job's own outcome matters more than a leftover
                system, path = self.hadoop(self._shared)
                system.delete(path, True)
        self._local.cleanup()

    def require_scratch(self) -> None:
        if self.on_cluster and not self._shared:
            raise UserError(
                "A cluster job needs spark.scratch: a folder that the driver and every executor reach, "
                "such as hdfs:///tmp/sweeps, s3a://bucket/tmp or a shared mount."
            )

    def start(self, long_job: bool = False) -> None:
        global _ours
        with _launching:
            if _ours and (_ours.cluster != self._cluster or long_job > _ours.long_job):
                stop()
            if not self._callers and not _ours:
                _ours = Jvm(self._cluster, long_job)

    def raise_if_failed(self) -> None:
        """Without waiting for a JVM that is still starting."""
        if _ours and _ours.has_started:
            _ = _ours.session

    @property
    def session(self) -> Any:
        self.start()
        return _ours.session if _ours else self._callers

    def hadoop(self, uri: str) -> tuple[Any, Any]:
        """Hadoop's file system and path for a URI."""
        path = self.session._jvm.org.apache.hadoop.fs.Path(uri)
        return path.getFileSystem(self.session._jsparkSession.sessionState().newHadoopConf()), path

    def scratch(self) -> str:
        """A new URI that executors can read and write."""
        self.require_scratch()
        self._shared_is_used = True
        return f"{self._shared or 'file://' + str(self.folder)}/{uuid.uuid4().hex}"

    def share(self, local: Path) -> str:
        """The URI at which executors find a local file or folder."""
        if not self.on_cluster and not self._shared:
            return f"file://{local}"
        system, target = self.hadoop(self.scratch())
        system.copyFromLocalFile(False, self.hadoop(f"file://{local}")[1], target)
        return str(system.makeQualified(target).toString())
