"""Where the fits run: in threads here, as Spark tasks, or on MLlib."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any, Self

from threadpoolctl import threadpool_limits

from sparksweep.config.settings import Train
from sparksweep.errors import UserError
from sparksweep.fitted.model import Member
from sparksweep.fitted.values import Text
from sparksweep.learners.learner import Learner
from sparksweep.prepare.recipe import Recipe
from sparksweep.search.folds import Folds, Scored
from sparksweep.search.frames import Frames
from sparksweep.search.grid import Candidate, Fit
from sparksweep.spark import machine, tasks
from sparksweep.spark.session import Spark
from sparksweep.table.limits import MOST_LEVELS
from sparksweep.table.load import Profile
from sparksweep.table.rows import Rows

_COPIES = 3  # of its matrix that a fit may hold


def choose(settings: Train, table: Profile, rows: Rows, grid: list[Candidate]) -> tuple[str, int, str]:
    """The engine, how many fits the memory allows at once, and why."""
    one_hot, ramps = any(c.recipe.scaler for c in grid), max(c.recipe.ramps for c in grid)
    widths = (
        (min(len(v.levels), MOST_LEVELS) if one_hot else 1) if isinstance(v, Text) else 1 + ramps
        for v in rows.viewed.values()
    )
    need, room = 8 * _COPIES * len(rows) * (sum(widths) + rows.classes), machine.memory() // 2
    fitting = f"a fit needs about {need // 2**20 + 1:,} MB of the {room / 2**20:,.0f} MB at hand"
    at_once, why = (0, "the table is beyond this machine's memory") if table.frame else (room // need, fitting)
    if settings.engine == "memory" and not at_once:
        raise UserError(f"engine=memory cannot hold this job: {why}. Set engine=mllib, or use fewer columns.")
    if settings.engine != "auto":
        return settings.engine, at_once, "as asked"
    return "memory" if at_once else "mllib", at_once, why


class Engine:
    def __init__(self, name: str, at_once: int, folds: Folds, table: Profile, spark: Spark) -> None:
        self.name, self.folds, self._frames = name, folds, Frames(folds, table, spark)
        self._tasks = tasks.Tasks(spark, folds) if spark.on_cluster and name == "memory" else None
        if self._tasks:
            self.width = max(spark.session.sparkContext.defaultParallelism, 8)
        elif name == "memory":
            self.width = min(machine.cores(), at_once)
        else:  # a small fit mostly waits for Spark's scheduler, and a large one needs the heap to itself
            self.width = 1 if table.total > 2_000_000 else max(machine.cores(), 3)
        self._pool = ThreadPoolExecutor(self.width)

    def __enter__(self) -> Self:
        self._limits = threadpool_limits(1)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._limits.restore_original_limits()
        if self._tasks:
            self._tasks.close()

    def load_libraries(self, learners: Iterable[Learner]) -> None:
        for learner in learners:
            for library in learner.libraries if self.name == "memory" or learner.needs_mllib else ():
                import_module(library)
        threadpool_limits(1)

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        return self._pool.submit(function, *arguments)

    def validate(self, fit: Fit, fold: int) -> Scored:
        if self.is_mllib(fit.learner):
            return self.folds.scored(self._frames.fit(fit.recipe, fit.learner, fold), fold, fit.sizes)
        scored: Scored = self._in_memory(Folds.validate, fit.recipe, fit.learner, fold, fit.sizes)
        return scored

    def refit(self, recipe: Recipe, learner: Learner) -> Member:
        if self.is_mllib(learner):
            return self._frames.fit(recipe, learner, None)
        member: Member = self._in_memory(Folds.fit, recipe, learner, None)
        return member

    def is_mllib(self, learner: Learner) -> bool:
        return self.name == "mllib" or learner.needs_mllib

    def _in_memory(self, method: Any, *arguments: Any) -> Any:
        return self._tasks.run(method, *arguments) if self._tasks else method(self.folds, *arguments)
