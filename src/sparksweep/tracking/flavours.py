"""The model's directory: one MLmodel with a `spark` and a `python_function` flavour."""

import hashlib
import platform
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from sparksweep import fitted
from sparksweep.config.secrets import scrub
from sparksweep.errors import UserError, reason
from sparksweep.fitted import store as scorer_store
from sparksweep.fitted.features import Coded, Filled
from sparksweep.fitted.model import Model
from sparksweep.tracking import store

PIPELINE, SCORER = "sparkml", "scorer"


def describe(model: Model, folder: Path) -> None:
    """Add the scorer's code, the environment, the signature and an example to the saved pipeline and scorer."""
    import mlflow.models
    import pandas as pd
    from mlflow.models.utils import _save_example
    from mlflow.types.schema import AnyType, ColSpec, Schema

    # With any other type, MLflow would refuse or change cells such as 3 for 3.0 before the model sees them.
    inputs = Schema([ColSpec(AnyType(), column.name) for column in model.sources.inputs])
    shares = [ColSpec("double", f"probability_{name}") for name in model.label.classes]
    outputs = Schema([ColSpec("string" if model.label.values.dtype == object else "long", "prediction"), *shares])
    described = mlflow.models.Model(signature=mlflow.models.ModelSignature(inputs, outputs))
    spark = {"pyspark_version": version("pyspark"), "model_data": PIPELINE, "code": None}
    described.add_flavor("spark", **spark, model_class="pyspark.ml.pipeline.PipelineModel")
    described.add_flavor(
        "python_function",
        loader_module=f"{_bundle_code(folder / 'code')}.pyfunc",
        code="code",
        data=SCORER,
        env={"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        python_version=platform.python_version(),
    )
    _write_environment(model, folder)
    _save_example(described, pd.DataFrame([_example(model)]), str(folder))
    described.save(folder / "MLmodel")


def _bundle_code(folder: Path) -> str:
    """Python imports a name once, so models from different releases need different names."""
    files = {file.name: file.read_bytes() for file in sorted(Path(fitted.__file__).parent.glob("*.py"))}
    package = folder / f"sparksweep_scorer_{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    package.mkdir(parents=True)
    for name, code in files.items():
        (package / name).write_bytes(code)
    return package.name


def _write_environment(model: Model, folder: Path) -> None:
    sql = ["pyspark"] if model.sources.need_spark else ["duckdb"] if model.sources.derived else []
    pins = [f"{name}=={version(name)}" for name in ("mlflow", "numpy", "pandas", "pyarrow", *sql)]
    python, java = platform.python_version(), ["openjdk=17"] if model.sources.need_spark else []
    conda = {
        "name": "model",
        "channels": ["conda-forge"],
        "dependencies": [f"python={python}", *java, "pip", {"pip": pins}],
    }
    virtualenv = {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]}
    (folder / "requirements.txt").write_text("\n".join(pins) + "\n")
    (folder / "conda.yaml").write_text(yaml.safe_dump(conda))
    (folder / "python_env.yaml").write_text(yaml.safe_dump(virtualenv))


def _example(model: Model) -> dict[str, Any]:
    """No row of the table: each column's own fill, which is typical of it."""
    made_up = {"number": 1.0, "text": "example", "date": "2000-01-01"}
    row: dict[str, Any] = {column.name: made_up[column.kind] for column in model.sources.inputs}
    for feature in model.members[0].features:
        source = feature.variable.source
        if isinstance(feature, Filled) and isinstance(row.get(source), float):
            row[source] = float(f"{feature.fill:.2g}")
        elif isinstance(feature, Coded) and source in row and not feature.variable.separator:
            row[source] = next(iter(feature.variable.codes or feature.codes), None)
    return row


@dataclass(frozen=True)
class Fetched:
    model: Model
    pipeline: Path


@contextmanager
def fetched(uri: str) -> Iterator[Fetched]:
    """A model by any URI that MLflow knows."""
    with tempfile.TemporaryDirectory(prefix="sparksweep-") as temporary:
        folder = Path(uri) if Path(uri).is_dir() else _downloaded(uri, temporary)
        if not (folder / SCORER).is_dir():
            raise UserError(scrub(f"{uri} is not a model that sparksweep trained. Check the URI."))
        yield Fetched(scorer_store.load(folder / SCORER), folder / PIPELINE)


def _downloaded(uri: str, folder: str) -> Path:
    import mlflow.artifacts

    with store.connected():
        try:
            return Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder))
        except Exception as error:
            cure = "A URI looks like models:/NAME@challenger or models:/NAME/1. Check it, and MLFLOW_TRACKING_URI."
            raise UserError(scrub(f"The model {uri} cannot be loaded: {reason(error).rstrip('.')}. {cure}")) from None
