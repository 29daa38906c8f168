"""What `predict` reports, counted in bounded memory."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from sparksweep.errors import counted, listed
from sparksweep.fitted.features import Coded
from sparksweep.fitted.model import Model
from sparksweep.fitted.values import Array, gaps
from sparksweep.fitted.variables import levels
from sparksweep.scoring.scorers import Scored
from sparksweep.search import metrics
from sparksweep.table import labels

_AUC_CELLS = 2_000_000


class Tally:
    def __init__(self, model: Model) -> None:
        self._model, self.rows, self._has_ids = model, 0, True
        self._coded = {f.variable: f for m in model.members for f in m.features if isinstance(f, Coded)}
        self._filled: Counter[str] = Counter()
        self._unseen: Counter[str] = Counter()
        self._confusion, self._loss, self._unknown = np.zeros((len(model.label.classes),) * 2, int), 0.0, 0
        self._kept: list[tuple[Array, Array]] = []

    def add(self, scored: Scored) -> None:
        block, label = scored.block, self._model.label
        self.rows += len(block.rows)
        self._has_ids = self._model.id_column in (None, *block.raw.column_names)
        self._filled.update({name: int(gaps(values).sum()) for name, values in block.typed.items()})
        for variable, feature in self._coded.items():
            column = levels(scored.viewed, variable)
            self._unseen[variable.name] += int(column.lookup(dict.fromkeys(feature.codes, 0), 1, 0).sum())
        if label.column.name in block.raw.column_names:
            y = labels.indices(label, block.raw[label.column.name])
            self._unknown += int((y == labels.UNKNOWN).sum())
            y, shares, picked = y[y >= 0], scored.shares[y >= 0], scored.picked[y >= 0]
            if self._confusion.sum() * len(label.classes) < _AUC_CELLS:
                self._kept.append((y, shares))
            self._confusion += metrics.confusion(y, picked, len(label.classes))
            self._loss += metrics.losses(y, shares).sum()

    def lines(self) -> Iterator[str]:
        if not self._has_ids:
            yield f"The input has no {self._model.id_column!r}, so the output has no ids."
        for title, counts in (("Filled cells", self._filled), ("Unseen or rare levels", self._unseen)):
            columns = listed(f"{name} {count:,}" for name, count in (+counts).most_common())
            yield f"{title}: {counts.total():,}" + (f" ({columns})" if columns else "")
        if labelled := int(self._confusion.sum()):
            y, shares = map(np.concatenate, zip(*self._kept, strict=True))
            scores = {
                **metrics.of_counts(self._confusion, self._model.label.positive),
                "log_loss": self._loss / labelled,
            }
            scores["auc" if len(y) == labelled else f"auc (first {len(y):,} rows)"] = metrics.auc(y, shares)
            yield f"On {counted(labelled, 'labelled row')}: " + ", ".join(f"{k} {v:.4f}" for k, v in scores.items())
        if self._unknown:
            yield f"The metrics leave out {counted(self._unknown, 'row')} whose label is no class of this model."
