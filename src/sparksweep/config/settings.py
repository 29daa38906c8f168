"""The typed settings. Their defaults are in conf/ and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _as_word(value: Any) -> Any:
    """YAML turns a bare 1 or yes into a number or a boolean."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


Word = Annotated[str, BeforeValidator(_as_word)]
Words = Annotated[tuple[Word, ...], BeforeValidator(_as_list)]
Metric = Literal["accuracy", "log_loss", "auc", "f1", "balanced_accuracy"]


class Section:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


@dataclass(frozen=True)
class Reading(Section):
    header: bool | None
    separator: Annotated[str, Field(pattern=r"^([,;:|\t]|tab|\\t)$")] | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    dates: Literal["dmy", "mdy"] | None
    missing: Words | None


@dataclass(frozen=True)
class Data(Reading):
    path: str
    label: Word | None
    columns: Words
    drop: Words
    keep: Words
    id: Word | None
    categorical: Words
    positive: Word | None


@dataclass(frozen=True)
class Features(Section):
    derive: Mapping[Word, Word]
    codes: Mapping[Word, Annotated[Words, Field(min_length=1)]]
    rates: Mapping[Word, Word]
    many_levels: bool


@dataclass(frozen=True)
class Split(Section):
    test: Annotated[float, Field(ge=0, lt=1)]
    folds: Annotated[int, Field(ge=2, le=100)]
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    group: Word | None


@dataclass(frozen=True)
class Search(Section):
    metric: Metric
    seconds: Annotated[float, Field(gt=0)] | None
    blend: bool
    patience: Annotated[int, Field(ge=1)] | None


@dataclass(frozen=True)
class Cluster(Section):
    master: str
    conf: Mapping[str, Word]
    scratch: str | None


@dataclass(frozen=True)
class Report(Section):
    models: bool


@dataclass(frozen=True)
class Registry(Section):
    name: Word | None


@dataclass(frozen=True)
class Tracking(Section):
    experiment: Word | None


@dataclass(frozen=True)
class Option(Section):
    """One selected file of conf/fill, conf/scaler or conf/model. A list among its settings is an axis of the grid."""

    name: str
    kind: str
    settings: Mapping[str, Any]
    named: bool  # the user asked for it on the command line


@dataclass(frozen=True)
class Given(Section):
    """The settings as they may be shown and logged: environment variables unresolved, credentials hidden."""

    overrides: tuple[str, ...]
    config: Mapping[str, Any]


@dataclass(frozen=True)
class Train(Section):
    data: Data
    features: Features
    fill: tuple[Option, ...]
    scaler: tuple[Option, ...]
    model: tuple[Option, ...]
    split: Split
    search: Search
    engine: Literal["auto", "memory", "mllib"]
    spark: Cluster
    report: Report
    registry: Registry
    tracking: Tracking
    given: Given


@dataclass(frozen=True)
class Scoring(Section):
    input: str
    engine: Literal["auto", "memory", "spark", "mllib"]
    data: Reading
    spark: Cluster
    given: Given


@dataclass(frozen=True)
class Predict(Scoring):
    model_uri: str
    output: str
    format: Literal["full", "kaggle"]


@dataclass(frozen=True)
class Promote(Scoring):
    name: Word
    version: Annotated[int, Field(ge=1)] | None
    metric: Metric
    floors: Mapping[Metric, float]


@dataclass(frozen=True)
class Publish(Section):
    folder: str
    given: Given
