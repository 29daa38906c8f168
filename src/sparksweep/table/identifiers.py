"""Columns that name a row instead of describing it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparksweep.fitted.values import Array

ID, ROW_NUMBER, FREE_TEXT, SPARSE = "an id", "a row number", "free text", "mostly different values"
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|index|idx|rownames?|rowid|no|nr|number)$|^id[\W_]|^_c0$|^unnamed: 0$)"
    r"|[a-z](Id|ID|Key|No|Number)$|(?i:(customer|user|client|passenger|order|account|member|patient)id$)"
)


def among_numbers(name: str, values: Array) -> str | None:
    """A measurement may differ in every row too, but not while it fills its range as densely as a counter does."""
    present = values[~np.isnan(values)]
    if len(present) < 3 or (present != np.floor(present)).any():
        return None
    span, named = present.max() - present.min() + 1, bool(_ID_NAME.search(name))
    if span < len(present) / 2:
        return None
    distinct = 1 + np.count_nonzero(np.diff(np.sort(present)))
    if distinct == len(present) == span and (len(present) >= 20 or named or (np.diff(present) == 1).all()):
        return ID if named and not re.search("(?i)row|index|_c0|unnamed", name) else ROW_NUMBER
    repeats_by_chance = len(present) ** 2 / (2 * span)
    if named and distinct > 0.9 * len(present):
        return ID
    return ID if repeats_by_chance > 15 and len(present) - distinct <= min(repeats_by_chance, distinct) / 100 else None


def among_text(name: str, some: pa.Array, missing: tuple[str, ...]) -> str | None:
    counted = some.cast(pa.large_string()).drop_null().value_counts()
    kept = ~np.asarray(pc.is_in(pc.utf8_trim_whitespace(counted.field("values")), pa.array(["", *missing])))
    counts = counted.field("counts").to_numpy()[kept]
    if len(counts) < 5:
        return None
    words = np.mean([len(cell.split()) for cell in counted.field("values").filter(kept)[:500].to_pylist()])
    different = len(counts) / counts.sum()
    if (words >= 2 and different > 0.9) or (words >= 4 and different > 0.15 and len(counts) >= 10):
        return FREE_TEXT
    if different > 0.9 or (different > 0.5 and _ID_NAME.search(name)):
        return ID
    return SPARSE if different > 0.5 and len(counts) >= 20 and counts[counts >= 10].sum() < 0.2 * counts.sum() else None
