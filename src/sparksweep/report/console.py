"""What the commands print."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
from rich.cells import cell_len

from sparksweep.config.secrets import scrub
from sparksweep.errors import counted, listed
from sparksweep.fitted.values import Text, gaps
from sparksweep.search.results import Board, Result
from sparksweep.table.columns import Column
from sparksweep.table.kinds import usual_spellings
from sparksweep.table.load import Profile
from sparksweep.table.rows import TEST, Rows

_SHOWN_COLUMNS, _SHOWN_RESULTS = 14, 12


def say(*lines: str) -> None:
    """Control characters in a cell must not drive the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], line), flush=True)


def grid(rows: Iterable[Sequence[object]], most: int = 60) -> str:
    """Aligned columns; all but the last are cut to `most` characters."""
    texts = [["" if cell is None else str(cell).replace("\n", " ") for cell in row] for row in rows]
    texts = [
        [*(cell if len(cell) <= most else cell[: most - 3] + "..." for cell in row[:-1]), row[-1]] for row in texts
    ]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in texts)
    return "\n".join("  " + "  ".join(row).rstrip() for row in padded)


def some_rows(title: str, rows: pa.Table) -> None:
    shown = rows.select(range(min(rows.num_columns, _SHOWN_COLUMNS)))
    more = ["..." if rows.num_columns > _SHOWN_COLUMNS else ""]
    lines = [[*shown.column_names, *more], *([*row.values(), *more] for row in shown.to_pylist())]
    say("", title, grid(lines, 20))


def profile(table: Profile, name: str) -> None:
    say(f"{name}: {counted(table.total, 'row')}, {counted(table.head.num_columns, 'column')}", *table.notes)
    some_rows("First rows", table.head)
    header = ("column", "kind", "gaps", "mean", "std", "min", "max", "levels", "use")
    say(
        "",
        "Schema and summary statistics",
        grid([header, *((c.name, c.kind, c.gaps, *_summary(c), c.verdict) for c in table.columns)]),
    )
    if table.label:
        counts = zip(table.label.classes, np.bincount(table.y), strict=True)
        say("", f"Label {table.label.column.name}: {listed(f'{name} ({count:,})' for name, count in counts)}")


def _summary(column: Column) -> list[object]:
    if column.values is None:
        return [None] * 5
    present = column.values[~gaps(column.values)]
    if isinstance(present, Text):
        return [None, None, None, None, len(usual_spellings(present, column.match or "exact"))]
    if not len(present):
        return [None] * 5
    if column.kind == "date":
        return [None, None, *(np.datetime64(int(s), "s").astype("M8[D]") for s in (present.min(), present.max())), None]
    figures = (present.mean(), present.std(ddof=min(len(present) - 1, 1)), present.min(), present.max())
    return [*(f"{figure:.6g}" for figure in figures), None]


def split(rows: Rows, classes: Sequence[str], folds: int, seed: int) -> None:
    def part(y: np.ndarray) -> str:
        counts = zip(classes, np.bincount(y, minlength=len(classes)), strict=True)
        return f"{len(y):,} ({listed((f'{name}: {count:,}' for name, count in counts), 6)})" if len(y) else "0"

    training, test = part(rows.y[rows.part != TEST]), part(rows.y[rows.part == TEST])
    say(f"Split with seed {seed}: training rows {training} in {folds} folds; test rows {test}")


@contextmanager
def progress(total: int, metric: str) -> Iterator[Callable[[Result], None]]:
    """A bar on a terminal, and about ten plain lines in a log."""
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    seen: list[Result] = []
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, transient=True, disable=not sys.stdout.isatty())
    task = bar.add_task("Searching", total=total)

    def advance(result: Result) -> None:
        seen.append(result)
        if result.error:
            say(f"{result.name} failed: {scrub(result.error)}")
        best = min((r for r in seen if not r.error), key=lambda r: r.standing(metric), default=None)
        status = f"best cv_{metric} {best.cv(metric):.4f}" if best else "no score yet"
        bar.update(task, advance=1, description=status)
        if bar.disable and len(seen) <= total and (len(seen) * 10 // total > (len(seen) - 1) * 10 // total):
            say(f"  {len(seen)}/{total} candidates, {status}")

    if bar.disable:
        yield advance
    else:
        with bar:
            yield advance


def leaderboard(board: Board) -> None:
    metrics = [
        f"cv_{board.metric}",
        f"cv_{board.metric}_std",
        "cv_log_loss",
        "cv_accuracy",
        f"test_{board.metric}",
        "test_accuracy",
    ]
    metrics = [name for name in dict.fromkeys(metrics) if name in board.winner.metrics]
    bests, ranks = board.family_bests, board.ranks
    lines = [
        (f"{rank}{'=' if ranks.count(rank) > 1 else ''}", *(_figure(result, name) for name in metrics), result.name)
        for index, (rank, result) in enumerate(zip(ranks, board.ranked, strict=True))
        if index < _SHOWN_RESULTS or result in bests
    ]
    hidden = len(board.ranked) - len(lines)
    say("", "Leaderboard" + (" (= marks a tie)" if len(set(ranks)) < len(ranks) else ""))
    say(
        grid([("#", *metrics, "candidate"), *lines]),
        *([f"  and {hidden} more, in MLflow"] if hidden else []),
        *board.notes,
    )
    if board.failed:
        say(f"{counted(len(board.failed), 'candidate')} failed.")


def _figure(result: Result, name: str) -> str:
    return f"{result.metrics[name]:.4f}" if name in result.metrics else ""


def winner(result: Result, guessing: float) -> None:
    say("", f"Winner: {result.name}", *([f"  {result.params['members']}"] if "members" in result.params else []))
    names = [f"{part}_accuracy" for part in ("cv", "train", "test")]
    say("  " + "   ".join(f"{name} {_figure(result, name)}" for name in names if name in result.metrics))
    if result.cv("accuracy") <= guessing + result.spread("accuracy") / len(result.by_fold["accuracy"]) ** 0.5 + 1e-9:
        say(f"  Its accuracy is no better than always guessing the largest class, which gets {guessing:.4f}.")


def published(model_uri: str, registry_name: str | None, run_id: str | None) -> None:
    alias = f", also models:/{registry_name}@challenger" if registry_name else ""
    say("", f"Model: {model_uri}{alias}", f"Run: {run_id}. `mlflow ui` shows it, with report.html among its artifacts.")
