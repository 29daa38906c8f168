"""Values and names as Spark SQL. Whatever they hold, they stay values and names."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import product
from unicodedata import is_normalized, normalize

# SQLTransformer replaces __THIS__, and Spark replaces ${...}, even inside quotes.
_UNSAFE = re.compile(r"['\\\x00-\x1f]|\$(?=\{)|_(?=_THIS__)")
_FEW = 32


def text(value: str) -> str:
    return "'" + _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", value) + "'"


def texts(values: Iterable[str]) -> str:
    return ", ".join(map(text, values))


def number(value: float) -> str:
    return f"{float(value)!r}D"


def name(column: str) -> str:
    quoted = "`" + column.replace("`", "``") + "`"
    return f"IDENTIFIER({text(quoted)})" if "${" in column or "__THIS__" in column else quoted


def spellings(key: str) -> set[str]:
    """Spark cannot join accents to their letters, so it must know a level, or each of a key's, both ways."""
    parts = ({part, normalize("NFD", part)} if is_normalized("NFC", part) else {part} for part in key.split("\x1f"))
    return {key} if key.isascii() else set(map("\x1f".join, product(*parts)))


def lookup(key: str, table: Mapping[str, float], otherwise: float) -> str:
    table = {spelt: value for level, value in table.items() for spelt in sorted(spellings(level))}
    if not table:
        return number(otherwise)
    if len(table) <= _FEW:
        mapping = "map(" + ", ".join(f"{text(level)}, {number(value)}" for level, value in table.items()) + ")"
    else:  # Spark takes seconds to analyse thousands of literals, but not to fold two
        levels, values = (text(json.dumps(list(part), ensure_ascii=False)) for part in (table, table.values()))
        mapping = f"map_from_arrays(from_json({levels}, 'array<string>'), from_json({values}, 'array<double>'))"
    return f"coalesce(try_element_at({mapping}, {key}), {number(otherwise)})"


def let(variable: str, value: str, body: str) -> str:
    """Compute a value once, and use it by name."""
    return f"transform(array({value}), {variable} -> {body})[0]"


def extended(query: str, columns: Mapping[str, str], without: Iterable[str] = ()) -> str:
    """The query with these expressions as further columns, by name."""
    dropped = ", ".join(without)
    selected = [f"* EXCEPT ({dropped})" if dropped else "*", *(f"{sql} AS {new}" for new, sql in columns.items())]
    return query if selected == ["*"] else f"SELECT {', '.join(selected)} FROM ({query})"
