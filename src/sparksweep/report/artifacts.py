"""The files that a job logs beside its model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from sparksweep.config.settings import Train
from sparksweep.fitted.heads import Linear
from sparksweep.fitted.model import Member
from sparksweep.report import console, explain
from sparksweep.search.results import Board, Result
from sparksweep.table.load import Profile

_PRINTED_LINES = 200


def write(
    folder: Path, settings: Train, table: Profile, board: Board, fitted: Mapping[Result, Sequence[Member]]
) -> None:
    """The settings, and the models that can be read, which are printed too."""
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(settings.given.config, sort_keys=False))
    for result, (member, *others) in fitted.items():
        is_tree = not isinstance(member.head, Linear) and member.head.kind == "tree"
        wanted = (is_tree and result is board.winner) or (
            settings.report.models and (is_tree or isinstance(member.head, Linear))
        )
        if wanted and not others:
            text, file = (explain.tree if is_tree else explain.weights)(member, table), f"{result.params['model']}.txt"
            (folder / file).write_text(text + "\n", encoding="utf-8")
            lines = text.splitlines()
            title = f"{result.name} (train_accuracy {result.metrics['train_accuracy']:.4f})"
            console.say("", title, *(f"  {line}" for line in lines[:_PRINTED_LINES]))
            console.say(*([f"  ... The rest is in the run's {file}."] if len(lines) > _PRINTED_LINES else []))
