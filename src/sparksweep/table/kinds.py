"""Whether a raw column holds numbers, dates or text, and which spellings are the same level."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparksweep.fitted import cells
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.values import Text

MISSING = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "?")
SAMPLE_ROWS = 100_000
_SPELLINGS = 3000
_CODE = r"^\s*(0[0-9]+|[0-9]{16,})\s*$"  # leading zeros, or more digits than a float holds


def sample(column: pa.ChunkedArray) -> pa.Array:
    spread = (
        column if len(column) <= SAMPLE_ROWS else column.take(np.linspace(0, len(column) - 1, SAMPLE_ROWS, dtype=int))
    )
    return spread.combine_chunks()


def infer(name: str, column: pa.ChunkedArray, missing: tuple[str, ...] | None) -> tuple[Input | None, str]:
    """How to read the column, or None for lists, structs and the like; and a remark for the user."""
    words = MISSING if missing is None else missing
    kind = column.type
    if pa.types.is_integer(kind) and len(column) > column.null_count and pc.max(column).as_py() > 2**53:
        return Input(name, "text", words), ""
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Input(name, "number", words), ""
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Input(name, "date", words, utc=bool(getattr(kind, "tz", None))), ""
    if pa.types.is_boolean(kind):
        return Input(name, "text", words), ""
    if kind != pa.large_string():
        return None, ""
    some = sample(column)
    plain = Input(name, "number", words).at_once(some)
    if plain is not None and not np.isnan(plain).all() and not pc.any(pc.match_substring_regex(some, _CODE)).as_py():
        return Input(name, "number", words), ""
    return _from_spellings(
        name,
        _spellings(some) if plain is None or not np.isnan(plain).all() else _spellings(column.unique()),
        words,
        missing is None,
    )


def _spellings(column: pa.Array) -> Counter[str]:
    seen: Counter[str] = Counter()
    counts = column.value_counts()[:_SPELLINGS]
    for cell, count in zip(counts.field("values").to_pylist(), counts.field("counts").to_pylist(), strict=True):
        if written := cells.text(cell):
            seen[written] += count
    return seen


def _from_spellings(name: str, seen: Counter[str], missing: tuple[str, ...], default: bool) -> tuple[Input, str]:
    present = Counter({cell: count for cell, count in seen.items() if cell not in missing})
    if default and len(present) > 1 and all(re.fullmatch("[A-Z]{2}", cell) for cell in present):
        without_na = tuple(word for word in missing if word != "NA")
        return Input(name, "text", without_na), "NA is a level, like its other two-letter codes" if "NA" in seen else ""
    numeric = {
        c for c in present if cells.is_number(c, ".") or cells.is_number(c, ",") or re.match(cells.NOT_FINITE, c)
    }
    dates = {cell for cell in present if cell not in numeric and _is_date(cell)}
    kind, fitting = ("date", dates) if len(dates) > len(numeric) else ("number", numeric)
    others = Counter({cell: count for cell, count in present.items() if cell not in fitting})
    has_codes = all(cell.isdigit() for cell in numeric) and any(re.match(_CODE, cell) for cell in numeric)
    if not fitting or (kind == "number" and has_codes):
        return Input(name, "text", missing), ""
    if others:
        share = others.total() / present.total()
        # "3+" among 0, 1 and 2 is a level; "unknown" among ages, or one "x" among anything, is a stray word.
        is_level = len(fitting) <= 12 and others.total() >= 3 and share >= 0.02
        few_words = len(others) <= 3 and (len(fitting) > 12 or share <= 0.34)
        if is_level or not (few_words or share <= 0.05):
            remark = f"{kind}s mixed with words such as {others.most_common(1)[0][0][:40]!r}" if share < 0.5 else ""
            return Input(name, "text", missing), remark
    zoned = any(any((cells.date_fields(cell) or ())[7:9]) for cell in dates)
    return Input(name, kind, missing, utc=zoned), ""


def _is_date(cell: str) -> bool:
    for day_first in (True, False):
        try:
            cells.moment(cell, day_first)
        except ValueError:
            continue
        return True
    return False


def match_of(spellings: Iterable[str]) -> str:
    """How to compare a category's levels. Case is ignored unless it tells short codes apart, as in `a` and `A`."""
    spellings = list(spellings)
    if all(cells.level(cell, "boolean") in ("true", "false") for cell in spellings):
        return "boolean"
    if any(re.match(cells.WHOLE, cell) for cell in spellings):
        numbers = {cell.removesuffix(".0") for cell in spellings if re.match(cells.WHOLE, cell)}
        padded_apart = len({cells.level(cell, "number") for cell in numbers}) < len({n.split(".")[0] for n in numbers})
        if not padded_apart and 2 * len(numbers) >= len({cell.removesuffix(".0") for cell in spellings}):
            return "number"
    short = [cell for cell in spellings if len(cell) <= 2 and cell.lower() != "no"]
    return "exact" if len({cell.lower() for cell in short}) < len(short) else "caseless"


def usual_spellings(written: Text, match: str) -> dict[str, str]:
    """For each level, the way it is most often written."""
    by_frequency = sorted(zip(-written.counts(), written.levels, strict=True), reverse=True)
    return {cells.level(cell, match): cell for count, cell in by_frequency if count}
