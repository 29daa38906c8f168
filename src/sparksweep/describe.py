"""`sparksweep describe`: the table as `train` would see it."""

from sparksweep.config.settings import Train
from sparksweep.report import console
from sparksweep.spark.session import Spark
from sparksweep.table import load, source


def describe(settings: Train, spark: Spark) -> None:
    path = settings.given.config["data"]["path"]
    table = load.profile(source.read(settings, spark), settings, spark, path)
    console.profile(table, path)
    console.some_rows(f"A sample of rows, with seed {settings.split.seed}", table.sample[:10])
