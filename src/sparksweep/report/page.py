"""report.html: one page that needs nothing else, and holds no row of the table."""

import shlex
from pathlib import Path

import jinja2
import numpy as np

from sparksweep.config.settings import Train
from sparksweep.fitted.model import Model, decide
from sparksweep.report import curves, findings
from sparksweep.search import metrics
from sparksweep.search.results import Board
from sparksweep.table.load import Profile
from sparksweep.table.rows import TEST, Rows

_MOST_CURVES, _MOST_CLASSES = 6, 20


def write(file: Path, name: str, settings: Train, table: Profile, rows: Rows, board: Board, model: Model) -> None:
    winner, label, test = board.winner, model.label, rows.held_out(TEST)
    if len(test):
        y, shares = test.y, model.probabilities(test.viewed)
    else:
        y = np.concatenate([rows.y[rows.part == fold] for fold in range(settings.split.folds)])
        shares = np.concatenate(winner.held_out)
    accuracy = winner.metrics["test_accuracy" if len(test) else "cv_accuracy"]
    commonest = np.argsort(-np.bincount(rows.y[rows.part != TEST], minlength=rows.classes), kind="stable")
    drawn = [label.positive] if rows.classes == 2 else sorted(commonest[:_MOST_CURVES])
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text(), autoescape=True, trim_blocks=True)
    page = template.render(
        name=name,
        label=label,
        board=board,
        winner=winner,
        table=table,
        tested=len(test) > 0,
        unseen_rows=len(y),
        accuracy=accuracy,
        interval=metrics.wilson(accuracy, len(y)),
        largest=label.classes[commonest[0]],
        guessing=np.mean(y == commonest[0]),
        metrics=metrics.NAMES,
        close=findings.within_noise(board),
        axes=findings.axes(board),
        importance=findings.importance(model.members, test if len(test) else rows),
        confusion=metrics.confusion(y, decide(shares, model.thresholds), rows.classes),
        shown_classes=sorted(commonest[:_MOST_CLASSES]),
        curves=curves.svg(y, shares, {index: label.classes[index] for index in drawn}),
        command=shlex.join(["sparksweep", "train", *settings.given.overrides]),
    )
    file.write_text(page, encoding="utf-8")
