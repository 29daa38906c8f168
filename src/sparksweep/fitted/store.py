"""A model on disk: `model.json` for its structure, and `arrays.npz` for its trees and weights. Nothing is pickled."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .derived import Derived
from .features import Coded, Filled, Lookup, WasMissing
from .heads import Linear, Trees
from .inputs import Input
from .model import Label, Member, Model, Sources
from .values import Array, BadInput
from .variables import Variable

FORMAT = 1
_PARTS = (Model, Sources, Input, Derived, Label, Member, Variable, Filled, WasMissing, Coded, Lookup, Linear, Trees)
_BY_NAME = {part.__name__: part for part in _PARTS}


def save(model: Model, folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return {"type": type(value).__name__, **{f.name: plain(getattr(value, f.name)) for f in fields(value)}}
        if isinstance(value, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = value
            return {"type": "array", "name": name}
        if isinstance(value, Mapping):
            return {"type": "mapping", "items": dict(value)}
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    folder.mkdir(parents=True)
    document = {"format": FORMAT, "model": plain(model)}
    (folder / "model.json").write_text(json.dumps(document, allow_nan=False), encoding="utf-8")
    np.savez(folder / "arrays.npz", allow_pickle=False, **arrays)


def load(folder: Path) -> Model:
    document = json.loads((folder / "model.json").read_text(encoding="utf-8"))
    if document["format"] > FORMAT:
        raise BadInput(
            f"This model has format {document['format']}, and this scorer knows formats up to {FORMAT}. "
            "Upgrade sparksweep to use it."
        )
    with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
        model: Model = _built(document["model"], arrays)
    return model


def _built(value: Any, arrays: Mapping[str, Array]) -> Any:
    match value:
        case {"type": "array", "name": name}:
            return arrays[name]
        case {"type": "mapping", "items": items}:
            return items
        case {"type": part, **given}:
            return _BY_NAME[part](**{str(name): _built(item, arrays) for name, item in given.items()})
        case list():
            return tuple(_built(item, arrays) for item in value)
    return value
