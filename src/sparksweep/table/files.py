"""The one reader of local files, for training and scoring alike: a path in, blocks of raw columns out."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparksweep.config.settings import Reading
from sparksweep.errors import UserError, counted, listed, reason
from sparksweep.table import delimited, dialect, json_lines, limits
from sparksweep.table.paths import find, format_of, local_path

_PARQUET_ROWS = 100_000


@dataclass
class Reader:
    files: Sequence[Path]
    reading: Reading
    root: Path | None = None  # below it, folders such as year=2024 are columns
    separator: str = ""
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(path: str, reading: Reading) -> "Reader":
        return Reader(find(path), reading, local_path(path) if local_path(path).is_dir() else None)

    def __iter__(self) -> Iterator[pa.Table]:
        first: set[str] | None = None
        for file in self.files:
            try:
                for block in self._blocks(file):
                    block = self._with_partitions(checked(block), file)
                    first = first or set(block.column_names)
                    if (odd := first ^ set(block.column_names)) and format_of(file.name) != "json":
                        raise UserError(
                            f"{file.name} and {self.files[0].name} differ in their columns: {listed(sorted(odd))}. "
                            "The files of one table need the same columns."
                        )
                    yield block
            except UnicodeError:
                raise dialect.not_text(file) from None
            except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
                raise UserError(f"{file.name} cannot be read: {reason(error)}") from None

    def _blocks(self, file: Path) -> Iterator[pa.Table]:
        kind = format_of(file.name)
        if kind == "csv":
            found = dialect.find(file, self.reading)
            self.separator = found.separator
            if found.title_lines:
                self.notes.append(f"Skipped {counted(found.title_lines, 'line')} above the header of {file.name}.")
            yield from delimited.read(file, found)
        elif kind == "json":
            yield from json_lines.read(file, dialect.encoding_of(file, self.reading))
        else:
            parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
            yield parquet.schema_arrow.empty_table()
            yield from (pa.Table.from_batches([batch]) for batch in parquet.iter_batches(_PARQUET_ROWS))

    def _with_partitions(self, block: pa.Table, file: Path) -> pa.Table:
        for folder in file.relative_to(self.root).parts[:-1] if self.root else ():
            name, is_partition, value = map(unquote, folder.partition("="))
            if is_partition and name not in block.column_names:
                cell = pa.scalar(None if value == "__HIVE_DEFAULT_PARTITION__" else value, pa.large_string())
                block = block.append_column(name, pa.repeat(cell, len(block)))
        return block


def checked(block: pa.Table) -> pa.Table:
    """Usable names, one plain type for text, and no cell beyond the limit."""
    columns = []
    for name, column in zip(block.column_names, block.columns, strict=True):
        plain = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if plain in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            column = column.cast(plain).cast(pa.large_string())
            if (
                column.nbytes > limits.CELL_BYTES
                and (pc.max(pc.binary_length(column)).as_py() or 0) > limits.CELL_BYTES
            ):
                raise UserError(f"Column {name!r} has a cell of more than {limits.CELL_BYTES:,} bytes. Shorten it.")
        columns.append(column.cast(plain) if pa.types.is_dictionary(column.type) else column)
    return pa.table(columns, dialect.column_names(block.column_names))


def empty_rows(block: pa.Table) -> pa.ChunkedArray:
    """Rows of bare separators, as spreadsheets leave them."""
    empty = pa.chunked_array([pa.repeat(True, len(block))])
    for column in block.columns:
        blank = pc.equal(pc.utf8_trim_whitespace(column), "") if column.type == pa.large_string() else column.is_null()
        empty = pc.and_(empty, blank.fill_null(True))
        if not pc.any(empty).as_py():
            break
    return empty
