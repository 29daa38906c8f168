"""The command line's words. Hydra's own parser would start too slowly, and refuse what `mlflow run` sends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparksweep.errors import UserError, did_you_mean

COMMANDS = ("train", "describe", "predict", "promote", "publish")
HELP = """\
Train a classifier on a table, and register it in MLflow as a Spark pipeline.

  sparksweep train [key=value ...]       sweep, test, log and register
  sparksweep describe [key=value ...]    show what train would do with a table
  sparksweep predict model_uri=URI input=FILE output=FILE [format=kaggle]
  sparksweep promote name=MODEL input=FILE [version=N] [floors.accuracy=0.8]
  sparksweep publish folder=FOLDER       log a job that MLflow missed

Examples:
  sparksweep train data.path=churn.csv data.label=Churn
  sparksweep train experiment=auto data.path=churn.csv data.label=Churn
  sparksweep train 'fill=[mean,median]' model=gbt 'model.gbt.max_depth=[2,4]'
  sparksweep predict model_uri=models:/churn_Churn@challenger \\
      input=new.csv output=scores.csv

Presets: experiment=auto, kaggle_best, kaggle_forest or groups_tree
Options:
  --cfg job         print every setting, and stop
  --config-dir DIR  add your own presets, fills and grids
  -m, --multirun    one job for each value: split.seed=1,2,3"""
# Unlike a shell's, this splitting keeps quotes and brackets, which mean something in an override.
_WORD = re.compile(r"""(?:(?<![\w])'[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\}|\\ |\S)+""")


@dataclass
class Asked:
    command: str = ""
    overrides: list[str] = field(default_factory=list)
    multirun: bool = False
    show_config: bool = False
    config_dir: Path | None = None
    caller: str = "."
    text: str = ""  # to print instead


def parse(words: Sequence[str]) -> Asked:
    asked, rest = Asked(), list(words)
    while rest:
        word = rest.pop(0)
        if word in ("-h", "--help") or (word == "help" and not asked.command):
            return Asked(text=HELP)
        if word == "--version":
            from importlib.metadata import version

            return Asked(text=version("sparksweep"))
        if word in ("-m", "--multirun"):
            asked.multirun = True
        elif word.startswith("-"):
            key, has_value, value = word.lstrip("-").partition("=")
            if not has_value and not rest:
                raise UserError(f"{word} needs a value. See sparksweep --help.")
            rest = [*_option(asked, key, value if has_value else rest.pop(0)), *rest]
        elif asked.command:
            asked.overrides.append(word)
        elif word in COMMANDS:
            asked.command = word
        else:
            raise UserError(f"{word!r} is not a command.{did_you_mean(word, COMMANDS)} See sparksweep --help.")
    return asked if asked.command else Asked(text=HELP)


def _option(asked: Asked, key: str, value: str) -> list[str]:
    """Take an option, and return any words that it stands for."""
    if key == "overrides":
        return [w[1:-1] if w[0] == w[-1] and w[0] in "'\"" else w.replace("\\ ", " ") for w in _WORD.findall(value)]
    if key in ("cfg", "c"):
        asked.show_config = True
    elif key in ("config-dir", "cd"):
        asked.config_dir = Path(value).expanduser()
    elif key == "caller":
        asked.caller = value
    elif value:  # `mlflow run` sends each -P key=value as an option
        return [f"{key}={value}"]
    return []
