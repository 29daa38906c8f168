"""`train`, for Python."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sweep:
    leaderboard: Any  # a pandas DataFrame, best first
    model_uri: str
    run_id: str


def sweep(table: Any, *overrides: str, config_dir: str | Path | None = None) -> Sweep:
    """Train on a path, or on a pandas or Spark DataFrame, with the command line's overrides.

    It uses your Spark session and your active MLflow run, if you have them, and leaves them running.
    Anything that you can mend raises `sparksweep.UserError`.
    """
    from sparksweep import commands
    from sparksweep.config import compose
    from sparksweep.config.settings import Train
    from sparksweep.spark import session

    is_path = isinstance(table, str | os.PathLike)
    words = [f"data.path={os.fspath(table) if is_path else 'dataframe'}", *overrides]
    settings = compose.load(Train, words, Path(config_dir) if config_dir else None)
    try:
        board, record = commands.train(settings, None if is_path else table)
    finally:
        session.stop()
    import pandas as pd

    ranked = zip(board.ranks, board.ranked, strict=True)
    rows = [{"rank": rank, "candidate": result.name, **result.params, **result.metrics} for rank, result in ranked]
    return Sweep(pd.DataFrame(rows), record.model_uri, str(record.parent.run_id))
