"""The `python_function` flavour."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from mlflow.exceptions import MlflowException

from .inputs import Cells
from .model import Model
from .store import load
from .values import BadInput

_FEW = 32  # up to here, Python lists are quicker than Arrow


class Scorer:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, data: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """MLflow has already checked the request against the signature, so every input column is there."""
        model = self.model
        if len(data) <= _FEW:
            columns = dict(zip(data.columns.tolist(), data.to_numpy(object).T.tolist(), strict=True))
        else:
            columns = {name: cells_of(column) for name, column in data.items()}
        try:
            probabilities = model.probabilities(model.view(model.sources.read(columns)))
        except BadInput as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return pd.DataFrame(model.answers(probabilities), index=data.index, copy=False)


def cells_of(column: pd.Series) -> Cells:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return list(column)  # JSON may mix 3 and "3" in one column


def _load_pyfunc(path: str) -> Scorer:
    return Scorer(load(Path(path)))
