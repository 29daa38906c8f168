"""ROC, precision-recall and calibration curves, as one SVG."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from sparksweep.fitted.values import Array

_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_PANELS = (
    ("ROC", "false positive rate", "true positive rate"),
    ("Precision-recall", "recall", "precision"),
    ("Calibration", "predicted probability", "observed share"),
)


def svg(y: Array, shares: Array, classes: Mapping[int, str]) -> str:
    """Each of `classes` against the rest."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # the browser has the glyphs
        figure = Figure(figsize=(10, 3.9))
        panels = figure.subplots(
            1, 3, gridspec_kw={"left": 0.06, "right": 0.99, "bottom": 0.25, "top": 0.92, "wspace": 0.28}
        )
        for panel, (title, across, up) in zip(panels, _PANELS, strict=True):
            panel.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
            panel.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
        for panel in (panels[0], panels[2]):
            panel.plot((0, 1), (0, 1), ":", color="#999")
        lines = [_draw(panels, y == index, shares[:, index], f"C{n}") for n, index in enumerate(classes)]
        figure.legend(lines, [name[:30] for name in classes.values()], loc="lower center", ncols=6, frameon=False)
        picture = io.StringIO()
        figure.savefig(picture, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return picture.getvalue()[picture.getvalue().index("<svg") :]


def _draw(panels: Array, is_class: Array, share: Array, colour: str) -> Any:
    order = np.argsort(-share)
    is_class, share = is_class[order], share[order]
    ends = np.flatnonzero(np.r_[np.diff(share) != 0, True])
    ends = ends[np.unique(np.linspace(0, len(ends) - 1, 300).astype(int))]
    hits = np.cumsum(is_class)[ends]
    recall, false_rate = hits / max(hits[-1], 1), (ends + 1 - hits) / max(len(share) - hits[-1], 1)
    panels[1].plot(
        np.r_[0, recall], np.r_[hits[0] / (ends[0] + 1), hits / (ends + 1)], color=colour, drawstyle="steps-pre"
    )
    bins = np.searchsorted(
        np.quantile(share, np.linspace(0, 1, int(np.clip(len(share) // 25, 3, 10)) + 1)[1:-1]), share
    )
    counts = np.bincount(bins)
    predicted, observed = (np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (share, is_class))
    panels[2].plot(predicted, observed, "o-", color=colour, markersize=4)
    return panels[0].plot(np.r_[0, false_rate], np.r_[0, recall], color=colour)[0]
