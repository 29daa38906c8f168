"""A fitted model as a PipelineModel of stock stages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sparksweep.fitted.derived import alias
from sparksweep.fitted.features import Coded, Feature
from sparksweep.fitted.heads import Linear
from sparksweep.fitted.model import Model
from sparksweep.pipeline import features as rendered
from sparksweep.pipeline import sql, stages
from sparksweep.pipeline.features import Views
from sparksweep.pipeline.stages import Stage

OUTPUTS = ("prediction", "probability", "predicted_label")
_SHARES, _CLASS = "_ss_probability", "_ss_prediction"


def save(model: Model, columns: Sequence[str], folder: Path) -> None:
    """`columns` are the training table's. Any that has the name of an output is replaced by it."""
    views = Views(model.sources, model.variables)
    expressions = [[rendered.columns(f, views.of) for f in member.features] for member in model.members]
    pipeline, vectors = vectorising(views, [member.features for member in model.members], expressions)
    temporary = [*dict.fromkeys(alias(e) for member in expressions for feature in member for e in feature)]
    alone, decided = len(model.members) == 1, not model.thresholds
    shares = [_SHARES] if alone else [f"{_SHARES}_{index}" for index in range(len(vectors))]
    for member, vector, output in zip(model.members, vectors, shares, strict=True):
        names = stages.columns(vector, output, _CLASS if alone and decided else "")
        if isinstance(member.head, Linear):
            pipeline.append(stages.logistic(member.head, names))
        else:
            pipeline += stages.trees(member.head, sum(feature.width for feature in member.features), names)
    identity = np.eye(len(model.label.classes))
    if not alone:
        # SQL cannot look into a vector, but it can read one's text, which holds every digit.
        arrays = {f"{name}_array": f"from_json(string({name}), 'array<double>')" for name in shares}
        logs = {
            f"{name}_{index}": f"ln({name}[{index}] + {sql.number(member.floor)})"
            for name, member in zip(arrays, model.members, strict=True)
            for index in range(len(identity))
        }
        pooling = Linear(np.vstack([member.weight * identity for member in model.members]), np.zeros(len(identity)))
        pipeline += [
            stages.query(sql.extended(sql.extended("SELECT * FROM __THIS__", arrays), logs, arrays)),
            stages.assembler(list(logs), "_ss_members"),
            stages.logistic(pooling, stages.columns("_ss_members", _SHARES, _CLASS if decided else "")),
        ]
        temporary += logs
    if not decided:
        largest = Linear(identity * (1 / np.array(model.thresholds or 1.0)), np.zeros(len(identity)))
        pipeline.append(stages.logistic(largest, stages.columns(_SHARES, prediction=_CLASS)))
    temporary += [name for stage in pipeline for name in _outputs(stage)]
    stages.save([*pipeline, stages.query(_answering(model, columns, temporary))], folder)


def vectorising(
    views: Views, members: Sequence[Sequence[Feature]], expressions: Sequence[Sequence[Sequence[str]]]
) -> tuple[list[Stage], list[str]]:
    """The stages from raw columns to each member's vector of features, and those vectors' names."""
    computed: dict[str, str] = {}
    codes, inputs = {}, []
    for features, of_member in zip(members, expressions, strict=True):
        names = []
        for feature, of_feature in zip(features, of_member, strict=True):
            computed |= {alias(expression): expression for expression in of_feature}
            if isinstance(feature, Coded) and feature.encoding == "one_hot":
                code = (alias(of_feature[0]), feature.size)
                codes[alias(code)] = code
                names.append(alias(code))
            else:
                names += map(alias, of_feature)
        inputs.append(tuple(names))
    pipeline = [stages.query(sql.extended(views.query, computed, views.temporary))]
    pipeline += [stages.one_hot(codes)] if codes else []
    pipeline += [stages.assembler(names, alias(names)) for names in dict.fromkeys(inputs)]
    return pipeline, [alias(names) for names in inputs]


def _outputs(stage: Stage) -> list[str]:
    keys = ("outputCol", "probabilityCol", "predictionCol", "rawPredictionCol")
    return [*stage.params.get("outputCols", ()), *(stage.params[key] for key in keys if stage.params.get(key))]


def _answering(model: Model, columns: Sequence[str], temporary: Sequence[str]) -> str:
    classes = [f"{name}L" if isinstance(name, int) else sql.text(name) for name in model.label.values.tolist()]
    answers: Mapping[str, str] = dict(
        zip(OUTPUTS, (_CLASS, _SHARES, f"array({', '.join(classes)})[int({_CLASS})]"), strict=True)
    )
    clashing = [name for name in columns if name.lower() in OUTPUTS]
    query = "SELECT * FROM __THIS__"
    if clashing:
        # EXCEPT needs the columns to be there, and the label may not be. Joining no rows adds those that are not.
        query += f" NATURAL LEFT JOIN (SELECT {', '.join(f'NULL AS {name}' for name in clashing)} WHERE false)"
    return sql.extended(query, answers, [*temporary, *clashing])


class Loaded:
    """A saved pipeline, in the JVM. PySpark's wrappers would copy every stage's parameters."""

    def __init__(self, session: Any, uri: str) -> None:
        reader = getattr(session._jvm, "org.apache.spark.ml.PipelineModel").read().session(session._jsparkSession)
        self._session, self._stages = session, list(reader.load(uri).stages())

    def transform(self, frame: Any) -> Any:
        rows = frame._jdf
        for stage in self._stages:
            rows = stage.transform(rows)
        return type(frame)(rows, self._session)
