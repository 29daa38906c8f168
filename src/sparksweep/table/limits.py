"""Sizes past which a table is refused, or a category simplified."""

COLUMNS = 5_000
CLASSES = 200
CELL_BYTES = 1_000_000
CANDIDATES = 5_000

MOST_LEVELS = 64  # of a category; the rest are pooled
MANY_LEVELS = 16
