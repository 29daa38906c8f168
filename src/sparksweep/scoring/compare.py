"""Several models' scores on the same labelled rows, and the uncertainty of their difference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sparksweep.errors import UserError
from sparksweep.fitted import cells
from sparksweep.fitted.model import Model
from sparksweep.fitted.values import Array, Text
from sparksweep.fitted.variables import Variable
from sparksweep.scoring.scorers import Scored
from sparksweep.search import metrics
from sparksweep.table import hashing, labels

_RESAMPLES, _RESAMPLED_ROWS = 300, 10_000


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's class shares for the labelled rows."""

    model: Model
    truth: Text
    shares: Array
    is_training_table: bool


def collect(model: Model, blocks: Iterable[Scored], table: str) -> Answers:
    label, truth, shares, keys, rows = model.label, [], [], [], 0
    for scored in blocks:
        if label.column.name not in scored.block.raw.column_names:
            raise UserError(f"{table} has no column {label.column.name!r}. Models are compared on labelled rows.")
        column = scored.block.raw[label.column.name]
        y, levels = labels.indices(label, column), Variable("", label.match).view(label.column.read(column))
        assert isinstance(levels, Text)
        truth += [levels.levels[code] for code in levels.codes[y != labels.UNLABELLED]]
        shares.append(scored.shares[y != labels.UNLABELLED])
        keys.append(hashing.as_read_by(model.sources, scored.block.typed, y))
        rows += len(y)
    if not sum(map(len, keys)):
        raise UserError(f"No row of {table} has one of the model's classes in {label.column.name!r}. Check input=.")
    seen = hashing.matches(model.trained_on, np.concatenate(keys), rows)
    return Answers(model, Text.of(truth), np.concatenate(shares), seen)


def scores(answers: Sequence[Answers], metric: str) -> tuple[list[dict[str, float]], float]:
    """Each model's scores, and the standard error of the first's lead over the last, by a paired bootstrap.

    A class that a model lacks has a probability of 0 in it.
    """
    first, truth = answers[0].model.label, answers[0].truth
    if any(a.model.label.column.name != first.column.name or len(a.truth) != len(truth) for a in answers):
        raise UserError("The two models predict different labels, so they cannot be compared.")
    keys = [[cells.level(name, first.match) for name in a.model.label.classes] for a in answers]
    classes = {
        key: index for index, key in enumerate(dict.fromkeys([*(k for own in keys for k in own), *truth.levels]))
    }
    y, padded = truth.lookup(classes, 0, 0), []
    for own, each in zip(keys, answers, strict=True):
        places, shares, thresholds = (
            [classes[key] for key in own],
            np.zeros((len(y), len(classes))),
            np.ones(len(classes)),
        )
        shares[:, places], thresholds[places] = each.shares, each.model.thresholds or 1
        padded.append((shares, tuple(thresholds)))

    def on(rows: Array | slice) -> list[dict[str, float]]:
        return [metrics.scores(y[rows], shares[rows], first.positive, thresholds) for shares, thresholds in padded]

    size, random = min(len(y), _RESAMPLED_ROWS), np.random.default_rng(0)
    resampled = (on(random.integers(len(y), size=size)) for _ in range(_RESAMPLES if len(answers) > 1 else 0))
    leads = [lead for drawn in resampled if not np.isnan(lead := drawn[0][metric] - drawn[-1][metric])]
    return on(slice(None)), float(np.std(leads) * (size / len(y)) ** 0.5) if leads else np.nan
