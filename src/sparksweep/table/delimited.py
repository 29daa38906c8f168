"""Read a delimited file strictly, in blocks of text columns.

Arrow parses in parallel but forgives broken quotes, which can swallow whole rows. So each block is first matched
against the grammar of quoted fields.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sparksweep.errors import UserError, counted
from sparksweep.table import limits
from sparksweep.table.dialect import Dialect, open_text

BLOCK = 2**23
_OPENED = '"[^"]*(?:""[^"]*)*'


def read(path: Path, dialect: Dialect) -> Iterator[pa.Table]:
    with open_text(path, dialect.encoding) as file:
        for _ in range(dialect.skip):
            file.readline()
        line = dialect.skip + 1
        yield pa.table({name: pa.array([], pa.string()) for name in dialect.names})
        while text := file.read(BLOCK) + file.readline():
            block = _well_quoted(_ended(text), file, dialect.separator, path, line)
            yield _parsed(block, dialect, path, line)
            line += block.count(b"\n")


def _ended(text: str) -> bytes:
    return text.encode() if text.endswith("\n") else text.encode() + b"\n"


def _fields(separator: str, padding: str) -> str:
    return f'(?:(?:{padding}{_OPENED}"{padding}| *(?:[^" {separator}\n][^{separator}\n]*)?)[{separator}\n])*'


def _matches(block: bytes, pattern: str) -> bool:
    return bool(pc.match_substring_regex(pa.scalar(block, pa.large_binary()), rf"\A{pattern}\z").as_py())


def _well_quoted(block: bytes, file: io.TextIOWrapper, separator: str, path: Path, line: int) -> bytes:
    """The block, read on to the end of any quoted field that it stops in, and without spaces around quotes."""
    padded = _fields(separator, " *")
    while b'"' in block and not _matches(block, _fields(separator, "")):
        if _matches(block, padded):
            field = f'(?: *({_OPENED}") *|([^{separator}\n]*))([{separator}\n])'
            return bytes(pc.replace_substring_regex(pa.scalar(block, pa.large_binary()), field, r"\1\2\3").as_py())
        rest = _to_closing_quote(file) if _matches(block, f"{padded} *{_OPENED}") else None
        if rest is None:
            good = re.match(f"{padded}+".encode(), block)
            line += block.count(b"\n", 0, good.end() if good else 0)
            raise UserError(
                f"Line {line} of {path.name} has broken quotes. A quoted field ends with a quote before the next "
                'separator, and a quote inside it is doubled ("").'
            )
        block += _ended(rest)
    return block


def _to_closing_quote(file: io.TextIOWrapper) -> str | None:
    lines, size, quotes = [], 0, 0
    while size <= limits.CELL_BYTES and (line := file.readline()):
        lines.append(line)
        size, quotes = size + len(line), quotes + line.count('"')
        if quotes % 2:
            return "".join(lines)
    return None


def _parsed(block: bytes, dialect: Dialect, path: Path, line: int) -> pa.Table:
    wrong: list[tuple[int, int]] = []

    def on_wrong_width(row: Any) -> str:
        if not row.text.strip(f" \t\x1a{dialect.separator}"):
            return "skip"
        wrong.append(((b"\n" + block).find(b"\n" + row.text.encode() + b"\n"), row.actual_columns))
        return "error"

    positions = [str(i) for i in range(dialect.width)]
    try:
        table = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(column_names=positions, block_size=4 * limits.CELL_BYTES),
            csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=True, invalid_row_handler=on_wrong_width),
            csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        if not wrong:
            raise UserError(f"{path.name} has a row or a cell of more than {limits.CELL_BYTES:,} bytes.") from None
        offset, fields = min(wrong)
        line += block.count(b"\n", 0, offset)
        raise UserError(
            f"Line {line} of {path.name} has {counted(fields, 'field')}, where {dialect.width} are expected. "
            f"Mend that line; a value with {dialect.separator!r} in it needs double quotes around it."
        ) from None
    for extra in table.columns[len(dialect.names) :]:
        if stray := extra.filter(pc.not_equal(pc.utf8_trim_whitespace(extra), ""))[:1].to_pylist():
            line += block.count(b"\n", 0, max(block.find(stray[0].encode() + b"\n"), 0))
            raise UserError(f"Line {line} of {path.name} has a value, {stray[0]!r}, beyond the last named column.")
    return table.select(range(len(dialect.names))).rename_columns(dialect.names)
