"""Start each command. Imports wait until they are needed, and for `train` until Java is on its way."""

from typing import TYPE_CHECKING, Any

from sparksweep.config.settings import Predict, Promote, Publish, Train
from sparksweep.errors import UserError
from sparksweep.spark.session import Spark

if TYPE_CHECKING:
    from sparksweep.search.results import Board
    from sparksweep.tracking.record import Record

SETTINGS = {"train": Train, "describe": Train, "predict": Predict, "promote": Promote, "publish": Publish}
NOT_PROMOTED = 3
_LONG_JOB_BYTES = 5_000_000


def run(command: str, settings: Any, nested: bool) -> int:
    """The exit status."""
    if command == "train":
        train(settings, nested=nested)
    elif command == "publish":
        from sparksweep.publish import publish

        publish(settings)
    else:
        with Spark(settings.spark) as spark:
            return _with_spark(command, settings, spark, nested)
    return 0


def _with_spark(command: str, settings: Any, spark: Spark, nested: bool) -> int:
    if command == "promote":
        from sparksweep.promote import promote

        return 0 if promote(settings, spark, nested) else NOT_PROMOTED
    if command == "predict":
        from sparksweep.predict import predict

        predict(settings, spark)
    else:
        from sparksweep.describe import describe

        describe(settings, spark)
    return 0


def train(settings: Train, given: Any = None, nested: bool = False) -> tuple["Board", "Record"]:
    from sparksweep.search import grid
    from sparksweep.table import paths

    grid.candidates(settings)  # a mistyped setting needs no JVM
    if settings.data.label is None:
        raise UserError("Say data.label=COLUMN, the column to predict. `sparksweep describe` lists the columns.")
    with Spark(settings.spark) as spark:
        spark.require_scratch()
        spark.start(long_job=settings.engine == "mllib" and paths.size_of(settings.data.path) > _LONG_JOB_BYTES)
        from sparksweep.train import train

        return train(settings, spark, given, nested)
