"""Run our own Python on the executors, each call as one Spark task. Spark retries a task whose worker is lost."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sparksweep.spark.session import Spark

_PACKAGE = Path(__file__).parents[1]


class Tasks:
    def __init__(self, spark: Spark, subject: object) -> None:
        """Every call gets `subject` as its first argument. It is sent to each executor once."""
        self._context = spark.session.sparkContext
        # An executor that joins later fetches this too, so it must last as long as the session does.
        archive = Path(self._context._temp_dir, "sparksweep.zip")
        if not archive.exists():
            shutil.make_archive(str(archive.with_suffix("")), "zip", _PACKAGE.parent, _PACKAGE.name)
            self._context.addPyFile(str(archive))
        self._subject = self._context.broadcast(subject)

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        subject = self._subject
        return self._context.parallelize([0], 1).map(lambda _: function(subject.value, *arguments)).collect()[0]

    def close(self) -> None:
        self._subject.unpersist()
