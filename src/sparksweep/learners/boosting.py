"""Gradient-boosted trees."""

from dataclasses import asdict, dataclass, replace
from typing import Literal, Self

import numpy as np

from sparksweep.fitted.heads import Trees
from sparksweep.learners import mllib, xgb
from sparksweep.learners.bins import to_bins
from sparksweep.learners.learner import Frame, Training
from sparksweep.learners.trees import Count, Share, Subset, TreeLearner, features_per_split


@dataclass(frozen=True)
class Boosting(TreeLearner):
    max_iter: Count = 20
    step_size: Share | Literal["auto"] = 0.1
    subsampling_rate: Share = 1.0
    feature_subset_strategy: Subset = "all"
    early_stopping: bool = False

    grows = "max_iter"
    libraries = ("xgboost",)

    @property
    def stops_early(self) -> bool:
        return self.early_stopping

    def without_stopping(self) -> Self:
        return replace(self, early_stopping=False)

    def obstacle(self, engine: str, classes: int) -> str:
        if engine == "mllib" and classes > 2:
            return f"MLlib boosts two classes only, and the label has {classes}"
        return "early_stopping needs engine=memory" if engine == "mllib" and self.early_stopping else ""

    def step(self, rows: int, classes: int) -> float:
        """`auto` strides out where rounds are dear, which is also where a long step adds the least noise."""
        if self.step_size != "auto":
            return self.step_size
        return float(np.clip(np.sqrt(rows * (classes if classes > 2 else 1)) / 1100, 0.04, 0.3))

    def in_memory(self, training: Training, seed: int) -> Trees:
        bins, features = training.binned(self.max_bins), training.x.shape[1]
        x, y, repeats = bins.merged if self.subsampling_rate == 1 else (bins.x, bins.y, np.ones(len(bins.y)))
        strategy = "all" if self.feature_subset_strategy == "auto" else self.feature_subset_strategy
        settings = xgb.growth(self, features_per_split(strategy, features) / features) | {
            "eta": self.step(len(bins.y), training.classes),
            "subsample": self.subsampling_rate,
            # XGBoost limits a leaf's curvature, to which one row adds at most this much.
            "min_child_weight": self.min_instances_per_node * (0.25 if training.classes == 2 else 0.5),
            "seed": seed,
        }
        weights = self.class_weights(bins.y, training.classes)
        watched = None
        if self.early_stopping and training.held_out:
            held_x, held_y = training.held_out()
            watched = (to_bins(held_x, bins.cuts), held_y, weights[held_y])
        return xgb.boosted(settings, self.max_iter, training.classes, bins, (x, y, repeats * weights[y]), watched)

    def on_mllib(self, frame: Frame, seed: int) -> Trees:
        settings = asdict(self) | {"feature_subset_strategy": str(self.feature_subset_strategy)}
        del settings["early_stopping"]
        if self.step_size == "auto":
            settings["step_size"] = self.step(frame.rows.count(), frame.classes)
        return mllib.trees("boosted", "GBTClassifier", settings, frame, seed)
