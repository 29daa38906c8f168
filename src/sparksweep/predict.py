"""`sparksweep predict`: score a table."""

from collections.abc import Iterator

import pyarrow as pa

from sparksweep.config.settings import Predict
from sparksweep.errors import UserError, counted
from sparksweep.fitted.model import Model
from sparksweep.report.console import say
from sparksweep.scoring import output, reading, scorers
from sparksweep.scoring.tally import Tally
from sparksweep.spark.session import Spark
from sparksweep.tracking import flavours


def predict(settings: Predict, spark: Spark) -> None:
    if scorers.uses_spark(settings, spark):
        spark.require_scratch()
        spark.start()
    reader = reading.reader_of(settings, spark)
    with flavours.fetched(settings.model_uri) as fetched:
        tally = Tally(fetched.model)

        def tables() -> Iterator[pa.Table]:
            for scored in scorers.scored(reader, fetched, settings, spark):
                tally.add(scored)
                yield _table(fetched.model, scored, settings.format)

        output.write(tables(), settings.output, settings.input, spark)
    say(
        *dict.fromkeys(reader.notes),
        f"Wrote {counted(tally.rows, 'row')} to {settings.given.config['output']}.",
        *tally.lines(),
    )


def _table(model: Model, scored: scorers.Scored, layout: str) -> pa.Table:
    raw, answers = scored.block.raw, model.answers(scored.shares, scored.picked)
    ids = {model.id_column: raw[model.id_column]} if model.id_column and model.id_column in raw.column_names else {}
    prediction = pa.array(model.label.values.tolist()).take(scored.picked)
    if layout == "full":
        ids = {f"{name}_id" if name in answers else name: column for name, column in ids.items()}
        return pa.table({**ids, **answers, "prediction": prediction})
    if not ids:
        lack = f"the input has no {model.id_column!r}" if model.id_column else "this model has none. Train with data.id"
        raise UserError(f"format=kaggle needs an id column, and {lack}.")
    return pa.table({**ids, model.label.column.name: prediction})
