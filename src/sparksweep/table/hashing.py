"""Hashes of what rows hold, so that neither their order nor their file's spelling matters."""

from collections.abc import Iterable, Mapping

import numpy as np
from pandas.util import hash_array

from sparksweep.fitted import cells
from sparksweep.fitted.model import Sources
from sparksweep.fitted.values import Array, Text, Values


def mixed(keys: Array, salt: Array | int) -> Array:
    return np.asarray(hash_array(keys * np.uint64(0x9E3779B97F4A7C15) + np.asarray(salt).astype(np.uint64)))


def of_rows(columns: Iterable[Values]) -> Array:
    keys = np.zeros(1, np.uint64)
    for values in columns:
        if isinstance(values, Text):
            spellings = np.array([*(cells.level(level, "boolean") for level in values.levels), ""], object)
            keys = mixed(keys, hash_array(spellings, categorize=False)[values.codes])
        else:
            keys = mixed(keys, hash_array(np.nan_to_num(values + 0.0, nan=np.inf)))
    return keys


def digest(keys: Array) -> str:
    return f"{int(keys.sum()):016x}"


def as_read_by(sources: Sources, typed: Mapping[str, Values], y: Array) -> Array:
    """The keys of the labelled rows, in the columns that a model reads."""
    return np.asarray(of_rows([y, *(typed[column.name] for column in sources.inputs)])[y >= 0])


def fingerprint(keys: Array, sampled_from: int | None) -> str:
    """What tells a table again. Of one that was only sampled, that is its length and a row's key."""
    return f"{sampled_from}:{keys.min()}" if sampled_from else digest(keys)


def matches(known: str, keys: Array, rows: int) -> bool:
    length, _, key = known.rpartition(":")
    return int(length) == rows and np.uint64(key) in keys if length else known == digest(keys)
