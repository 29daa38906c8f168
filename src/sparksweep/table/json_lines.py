"""Read JSON Lines as text columns, with numbers exactly as written."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from sparksweep.errors import UserError
from sparksweep.table.dialect import column_names, open_text

_ROWS = 50_000
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def read(path: Path, encoding: str) -> Iterator[pa.Table]:
    names: dict[str, None] = {}
    with open_text(path, encoding) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        while rows := [_object(line, number, path) for number, line in islice(lines, _ROWS)]:
            for row in rows:
                if not row.keys() <= names.keys():
                    names |= dict.fromkeys(row)
            yield pa.table([_column([row.get(name) for row in rows]) for name in names], column_names(list(names)))
    if not names:
        raise UserError(f"{path.name} is empty.")


def _object(line: str, number: int, path: Path) -> dict[str, Any]:
    try:
        row = _DECODER.decode(line)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise UserError(f"Line {number} of {path.name} is not a JSON object. Save JSON Lines: one object a line.")
    return row


def _column(cells: list[Any]) -> pa.Array:
    return pa.array([c if c is None or isinstance(c, str) else json.dumps(c) for c in cells], pa.string())
