"""`sparksweep train`: read, prepare, search, refit, test, log, register."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from sparksweep.config.settings import Train
from sparksweep.errors import counted
from sparksweep.fitted import store as scorer_store
from sparksweep.fitted.features import needs
from sparksweep.fitted.model import Member, Model
from sparksweep.pipeline import model as pipeline
from sparksweep.pipeline import parity
from sparksweep.report import artifacts, console, page
from sparksweep.search import crossval, engines, grid, refit
from sparksweep.search.folds import Folds
from sparksweep.search.results import Board, Judge, Result
from sparksweep.spark.session import Spark
from sparksweep.table import hashing, load, source
from sparksweep.table.rows import Rows
from sparksweep.tracking import flavours
from sparksweep.tracking.job import Job, tracked
from sparksweep.tracking.record import ARTIFACTS, MODEL, Record


def train(settings: Train, spark: Spark, given: Any = None, nested: bool = False) -> tuple[Board, Record]:
    """`given` is a DataFrame to use instead of data.path; `nested` puts the run below the one that is open."""
    path = settings.given.config["data"]["path"]
    name, folder = source.name_of(path), spark.folder / "job"
    with tracked(settings, name, nested) as job, ThreadPoolExecutor(1) as background:
        table = load.profile(source.read(settings, spark, given), settings, spark, path)
        console.profile(table, path)
        job.table(table, name, path)
        rows = load.rows_of(table, settings)
        board, fitted = search(settings, table, rows, spark, job)
        model = assemble(fitted[board.winner], board.winner.thresholds, table, settings)
        saved = save(model, table, folder / MODEL)
        checked = background.submit(parity.check, saved, folder / MODEL / flavours.PIPELINE, table.sample, spark)
        refit.score(fitted, rows, model.label.positive, list(fitted) if settings.report.models else [board.winner])
        console.leaderboard(board)
        artifacts.write(folder / ARTIFACTS, settings, table, board, fitted)
        console.winner(board.winner, np.bincount(rows.y).max() / len(rows))
        page.write(folder / ARTIFACTS / "report.html", name, settings, table, rows, board, model)
        flavours.describe(model, folder / MODEL)
        job.outcome(board)
        job.publish(folder, checked.result)
    console.published(job.record.model_uri, job.record.registry_name, job.record.parent.run_id)
    return board, job.record


def search(
    settings: Train, table: load.Profile, rows: Rows, spark: Spark, job: Job
) -> tuple[Board, dict[Result, tuple[Member, ...]]]:
    """The leaderboard, and the refitted winner and best of each family."""
    assert table.label
    split, positive = settings.split, table.label.positive
    console.split(rows, table.label.classes, split.folds, split.seed)
    candidates = grid.candidates(settings)
    name, at_once, why = engines.choose(settings, table, rows, candidates)
    candidates, skipped = grid.runnable(candidates, name, rows.classes)
    console.say(f"Engine: {name} ({why}). {counted(len(candidates), 'candidate')}.", *skipped)
    job.params({"engine.used": name})
    judge = Judge(settings.search.metric, [rows.y[rows.part == fold] for fold in range(split.folds)], positive)
    with engines.Engine(name, at_once, Folds(rows, table.roles, split.seed), table, spark) as engine:
        with console.progress(len(candidates), judge.metric) as advance:
            board = crossval.run(
                candidates, engine, judge, settings.search, [job.candidate, advance, lambda _: spark.raise_if_failed()]
            )
        fitted = refit.refit(board.family_bests if split.test or settings.report.models else [board.winner], engine)
    return board, fitted


def assemble(members: Sequence[Member], thresholds: tuple[float, ...], table: load.Profile, settings: Train) -> Model:
    assert table.label
    sources = table.sources.only(variable.source for member in members for variable in needs(member.features))
    trained_on = hashing.fingerprint(hashing.as_read_by(sources, table.typed, table.y), table.frame and table.total)
    return Model(sources, tuple(members), table.label, thresholds, table.id_column(settings), trained_on)


def save(model: Model, table: load.Profile, folder: Path) -> Model:
    """Write both flavours, and return the scorer as a user will load it."""
    if untranslated := [column.name for column in model.sources.derived if not column.duckdb]:
        console.say(f"Only Spark can compute {', '.join(untranslated)}, so this model's pyfunc needs Java and PySpark.")
    scorer_store.save(model, folder / flavours.SCORER)
    pipeline.save(model, table.head.column_names, folder / flavours.PIPELINE)
    return scorer_store.load(folder / flavours.SCORER)
