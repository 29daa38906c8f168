"""Tables behind a URI that only Spark's file systems reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from sparksweep.config.secrets import without_credentials
from sparksweep.config.settings import Reading
from sparksweep.errors import UserError, reason
from sparksweep.spark.session import Spark
from sparksweep.table import dialect, files
from sparksweep.table.paths import data_files, format_of


@dataclass(frozen=True)
class Remote:
    uri: str
    paths: dict[PurePath, str]  # each file's name below the URI, and its own URI
    size: int


@contextmanager
def explained(uri: str) -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        cause, why = getattr(error, "java_exception", None), reason(error)
        while cause is not None and (cause := cause.getCause()) is not None:
            why = reason(Exception(cause.getMessage() or why))
        raise UserError(f"Spark cannot read {without_credentials(uri)}: {why}") from None


def listing(uri: str, spark: Spark) -> Remote:
    paths, size = {}, 0
    with explained(uri):
        system, path = spark.hadoop(uri)
        matches = list(system.globStatus(path) or [])
        for index, match in enumerate(matches):
            top, found = match.getPath().toString(), {}
            if match.isDirectory():
                statuses = system.listFiles(match.getPath(), True)
                while statuses.hasNext():
                    status = statuses.next()
                    found[PurePath(status.getPath().toString().removeprefix(top).lstrip("/"))] = status
            else:
                found[PurePath(match.getPath().getName())] = match
            for name in data_files(list(found)):
                paths[PurePath(f"{index:06}", name)] = found[name].getPath().toString()
                size += found[name].getLen()
    if not paths:
        raise UserError(f"{without_credentials(uri)} does not exist, or holds no data file. Check the path.")
    return Remote(uri, paths, size)


def fetched(remote: Remote, reading: Reading, spark: Spark, most: int | None = None) -> files.Reader:
    """Copy the files here, so that they meet the same strict reader as local ones."""
    root = spark.folder / "fetched"
    names = list(remote.paths)[:most]
    for name in names:
        system, path = spark.hadoop(remote.paths[name])
        system.copyToLocalFile(False, path, spark.hadoop(f"file://{root / name}")[1], True)
    return files.Reader([root / name for name in names], reading, root)


def frame(remote: Remote, reading: Reading, spark: Spark) -> tuple[Any, str]:
    """Have Spark read a table too large to copy, in the dialect of its first lines. Also gives the separator."""
    first = next(iter(remote.paths))
    kind, read = format_of(first.name), spark.session.read
    if kind == "parquet":
        return read.parquet(remote.uri), ""
    if kind == "json":
        return read.json(remote.uri, primitivesAsString=True, mode="FAILFAST"), ""
    found = dialect.find(_head(remote.paths[first], spark), reading)
    if found.title_lines or found.width != len(found.names) or found.encoding not in ("utf_8", "utf-8"):
        raise UserError(
            "A remote table of this size is read by Spark, which needs UTF-8, no title above the header and no "
            "trailing separator. Save it that way, or as Parquet."
        )
    options = {"sep": found.separator, "header": found.skip > 0, "escape": '"', "multiLine": True, "mode": "FAILFAST"}
    strict = {"enforceSchema": False, "unescapedQuoteHandling": "RAISE_ERROR", "ignoreLeadingWhiteSpace": True}
    return read.options(**options, **strict).csv(remote.uri), found.separator


def _head(uri: str, spark: Spark) -> Path:
    lines = spark.session.read.text(uri).limit(200).collect()
    head = spark.folder / "head.csv"
    head.write_text("".join(f"{line.value}\n" for line in lines), encoding="utf-8")
    return head
