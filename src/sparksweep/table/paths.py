"""What a path names: which files, where, and in which format."""

import glob
from collections.abc import Sequence
from pathlib import Path, PurePath
from urllib.parse import urlparse
from urllib.request import url2pathname

from sparksweep.config import bundled
from sparksweep.errors import UserError, did_you_mean

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
}
_TEXT_ENDINGS = ("", ".txt", ".data", ".dat", ".psv", ".train", ".test")


def is_remote(path: str) -> bool:
    return ("://" in path or path.startswith(("dbfs:/", "hdfs:/"))) and not path.startswith("file:")


def local_path(path: str) -> Path:
    if path.startswith(bundled.SCHEME):
        return bundled.DATA / path.removeprefix(bundled.SCHEME)
    return Path(url2pathname(urlparse(path).path)) if path.startswith("file:") else Path(path).expanduser()


def ending(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_of(name: str) -> str:
    if ending(name) not in (*FORMATS, *_TEXT_ENDINGS):
        raise UserError(f"{name} is not a format that can be read. Save it as CSV, Parquet or JSON Lines.")
    return FORMATS.get(ending(name), "csv")


def data_files(names: Sequence[PurePath]) -> list[PurePath]:
    """Of the files below a folder, those that hold its table: not Spark's markers, checksums or a README."""
    shown = sorted(name for name in names if not any(p.startswith((".", "_")) and "=" not in p for p in name.parts))
    return [name for name in shown if ending(name.name) in FORMATS] or shown


def find(path: str) -> list[Path]:
    """The files behind a file, a folder or a glob."""
    place = local_path(path)
    matches = [place] if place.exists() else sorted(map(Path, glob.glob(str(place), recursive=True)))  # noqa: PTH207
    files = []
    for match in matches:
        below = [file.relative_to(match) for file in match.rglob("*") if file.is_file()]
        files += [match / name for name in data_files(below)] if match.is_dir() else [match]
    files = [file for file in dict.fromkeys(files) if file == place or file.name != "_SUCCESS"]
    if not files:
        neighbours = [file.name for file in place.parent.glob("*")]
        problem = "holds no data file" if matches else "does not exist"
        raise UserError(f"{path} {problem}.{did_you_mean(place.name, set(neighbours) - {place.name})} Check the path.")
    for file in files:
        format_of(file.name)
    return files


def size_of(path: str) -> float:
    """Bytes on disk: none if the path is wrong, and any number if it is remote."""
    try:
        return float("inf") if is_remote(path) else sum(file.stat().st_size for file in find(path))
    except UserError:
        return 0
