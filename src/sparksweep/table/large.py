"""A table that stays in Spark: its size, its split, and a sample for the driver."""

from typing import Any

import pyarrow as pa
from pyspark.sql import Window
from pyspark.sql import functions as F

from sparksweep.config.settings import Train
from sparksweep.spark.session import Spark
from sparksweep.table.dialect import column_names
from sparksweep.table.rows import INNER, INNER_FOLDS, PART, TEST

_KEY = "_ss_key"
_GRAIN = 1_000_000_007


def _column(frame: Any, name: str | None) -> Any:
    return frame[frame.columns.index(name)]


def measured(frame: Any) -> tuple[Any, int, int]:
    """The frame with usable names, its rows, and about the bytes that it would take in Arrow."""
    frame = frame.toDF(*column_names(frame.columns))
    texts = [_column(frame, name) for name, kind in frame.dtypes if kind == "string"]
    rows, text = frame.agg(F.count("*"), F.sum(F.octet_length(F.concat_ws("", F.lit(""), *texts)))).first()
    return frame, rows, (text or 0) + 8 * rows * len(frame.columns)


def dealt(frame: Any, settings: Train, spark: Spark) -> Any:
    """Give each row a part by a hash of what it holds. At this size, chance alone stratifies the classes."""
    split = settings.split
    hashed = [_column(frame, name) for name, kind in frame.dtypes if "map<" not in kind]
    frame = frame.withColumn(_KEY, F.xxhash64(F.lit(split.seed), *hashed))
    frame = frame.withColumn(_KEY, F.xxhash64(_KEY, F.row_number().over(Window.partitionBy(_KEY).orderBy(_KEY))))
    unit = F.col(_KEY)
    if split.group in frame.columns:
        group = F.nullif(F.lower(F.trim(_column(frame, split.group).cast("string"))), F.lit(""))
        unit = F.when(group.isNull(), unit).otherwise(F.xxhash64(F.lit(split.seed), group))
    is_tested = F.pmod(unit, _GRAIN) < split.test * _GRAIN
    part = F.when(is_tested, TEST).otherwise(F.pmod(F.xxhash64(unit, F.lit(1)), split.folds))
    inner = F.pmod(F.xxhash64(unit, F.lit(2)), INNER_FOLDS)
    target = spark.scratch()
    frame.withColumns({PART: part.cast("byte"), INNER: inner.cast("byte")}).write.parquet(target)
    return spark.session.read.parquet(target)


def sample(frame: Any, share: float, settings: Train) -> pa.Table:
    """About this share of the rows, and at least one of each class."""
    share = 2.0 ** -(int(1 / share).bit_length())  # so that small changes in free memory give the same sample
    chosen = F.pmod(F.xxhash64(_KEY, F.lit(3)), _GRAIN) < share * _GRAIN
    if settings.data.label in frame.columns:
        firsts = frame.groupBy(_column(frame, settings.data.label)).agg(F.min(_KEY)).limit(1000).collect()
        chosen |= F.col(_KEY).isin([row[1] for row in firsts])
    return frame.where(chosen).drop(_KEY).toArrow()
