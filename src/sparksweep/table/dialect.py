"""How a delimited file is written: its encoding, its separator, and where its header and rows begin."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, cast

import charset_normalizer
import clevercsv

from sparksweep.config.settings import Reading
from sparksweep.errors import UserError, counted
from sparksweep.fitted import cells
from sparksweep.table import limits

ENCODINGS = ("utf_16", "utf_8", "cp1252")  # in order of trust; UTF-16 only with its byte-order mark
_HEAD_LINES, _SNIFFED_LINES = 200, 30


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    names: tuple[str, ...]
    width: int  # fields in a row; any beyond the names are trailing separators
    skip: int  # lines before the first row
    title_lines: int


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)


def encoding_of(path: Path, reading: Reading) -> str:
    if reading.encoding:
        try:
            return codecs.lookup(reading.encoding).name
        except LookupError:
            raise UserError(f"data.encoding={reading.encoding} is not an encoding. Try utf-8 or cp1252.") from None
    with open_bytes(path) as file:
        # ASCII says nothing about the encoding, so the sample is the first block with anything else in it.
        blocks = iter(lambda: file.read(2**20) + file.readline(), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sample = sample[:1024]
    found = charset_normalizer.from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=1e9)
    fitting = [name for name in ENCODINGS if any(name in match.could_be_from_charset for match in found)]
    if not fitting:
        raise not_text(path)
    return fitting[0]


def not_text(path: Path) -> UserError:
    return UserError(
        f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8, or set data.encoding."
    )


def find(path: Path, reading: Reading) -> Dialect:
    encoding = encoding_of(path, reading)
    with open_text(path, encoding) as file:
        lines = list(islice(file, _HEAD_LINES))
    written = [line for line in lines if line.strip()]
    if not written:
        raise UserError(f"{path.name} is empty.")
    if "\0" in written[0]:
        raise not_text(path)
    separator = {"tab": "\t", "\\t": "\t"}.get(reading.separator or "", reading.separator) or _sniffed(path, written)
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records = [(reader.line_num, [cell.strip(cells.SPACES) for cell in row]) for row in reader if "".join(row).strip()]
    if not records:
        raise UserError(f"{path.name} holds nothing but separators.")
    rows = [row for _, row in records]
    if reading.header is False:
        return Dialect(encoding, separator, column_names([""] * len(rows[0])), len(rows[0]), 0, 0)
    at = _header_index(rows)
    header, body = rows[at], rows[at + 1 :]
    if reading.header is None and _looks_like_data(header, body):
        raise UserError(
            f"Line {records[at][0]} of {path.name} looks like data, not column names: {separator.join(header)[:80]}\n"
            "Set data.header=false to call the columns _c0, _c1, ..., or data.header=true if those are their names."
        )
    width = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    ends_in_separator = width == len(header) + 1 and not any(row[-1] for row in body if len(row) == width)
    if not ends_in_separator and (width > len(header) or any(header[width:])):
        width = len(header)
    names = header[:width]
    while body and not names[-1] and not any(any(row[len(names) - 1 :]) for row in body):
        names.pop()
    return Dialect(encoding, separator, column_names(names), width, records[at][0], at)


def _sniffed(path: Path, lines: Sequence[str]) -> str:
    sample = "".join(line[: 2**16] for line in lines[:_SNIFFED_LINES]).replace("\0", "")
    found = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    if found is None:
        raise UserError(f"The separator of {path.name} is not clear. Set data.separator to ',', ';', '|' or tab.")
    return str(found.delimiter or ",")


def _header_index(rows: Sequence[Sequence[str]]) -> int:
    """A title or export note fills at most half as many cells as the table's rows do."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = max(sorted(filled)[len(filled) // 2 :][:3])
    at = next(i for i, row in enumerate(rows) if 2 * filled[i] > usual or (usual == 2 and not row[0]))
    mostly_unnamed = at and len(rows[at - 1]) == len(rows[at]) and _looks_like_data(rows[at], rows[at + 1 :])
    return at - 1 if mostly_unnamed and filled[at - 1] > 1 else at


def _looks_like_data(first: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    def is_value(cell: str) -> bool:
        return cells.is_number(cell, ".") or cells.is_number(cell, ",") or cells.date_fields(cell) is not None

    columns = [[row[i] for row in body[:50] if i < len(row) and row[i]] for i in range(len(first))]
    numeric = [cell for cell, below in zip(first, columns, strict=True) if below and all(map(is_value, below[:10]))]
    if named := [cell for cell in numeric if cell and not re.fullmatch(r"NA|N/A|NULL|NaN|\?", cell)]:
        counted_from_zero = len(named) > 2 and named == [str(i) for i in range(len(named))]
        return all(map(is_value, named)) and not counted_from_zero
    return 2 * sum(cell in below for cell, below in zip(first, columns, strict=True)) > len(first)


def column_names(written: Sequence[str]) -> tuple[str, ...]:
    """Name empty and repeated columns as Spark's CSV reader does, so that the PipelineModel finds them."""
    if len(written) > limits.COLUMNS:
        raise UserError(f"The table has {counted(len(written), 'column')}; the limit is {limits.COLUMNS:,}.")
    names = [name.strip(cells.SPACES) for name in written]
    while True:
        times = Counter(name.lower() for name in names)
        if "" not in times and len(times) == len(names):
            return tuple(names)
        names = [f"_c{i}" if not n else f"{n}{i}" if times[n.lower()] > 1 else n for i, n in enumerate(names)]
