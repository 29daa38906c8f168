"""A decision tree, a random forest and extra trees."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from sparksweep.fitted.heads import Trees
from sparksweep.learners import mllib, xgb
from sparksweep.learners.learner import Frame, Training
from sparksweep.learners.trees import NO_SUBSETS, Count, Share, Subset, TreeLearner, assembled, features_per_split

# scikit-learn sorts the rows in every node, and XGBoost counts them into histograms, which pays from about here.
_MANY_ROWS = 20_000


@dataclass(frozen=True)
class DecisionTree(TreeLearner):
    impurity: Literal["gini", "entropy"] = "gini"

    kind: ClassVar[str] = "tree"
    splitter: ClassVar[str] = "best"
    libraries = ("sklearn.tree", "xgboost")

    def sampling(self, rows: int, features: int) -> tuple[int, float | None, int]:
        """The number of trees, the share of rows that each draws (None for all, once), and the features per split."""
        return 1, None, features

    def in_memory(self, training: Training, seed: int) -> Trees:
        import sklearn
        from sklearn.tree import DecisionTreeClassifier

        bins = training.binned(self.max_bins)
        trees, share, features = self.sampling(*training.x.shape)
        x, y, repeats = bins.merged if self.min_instances_per_node == 1 else (bins.x, bins.y, np.ones(len(bins.y)))
        weights = self.class_weights(bins.y, training.classes)[y]
        if len(y) > _MANY_ROWS and self.impurity == "gini" and self.splitter == "best" and self.max_depth <= 12:
            settings = xgb.growth(self, features / x.shape[1]) | {"num_parallel_tree": trees, "seed": seed}
            return xgb.forest(self.kind, settings, share, bins, (x, np.eye(training.classes)[y], repeats * weights))
        x, grown = x.astype(np.float32), []
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            for index in range(trees):
                random = np.random.default_rng([seed, index])
                drawn = repeats if share is None else random.poisson(share * repeats)
                tree = DecisionTreeClassifier(
                    criterion=self.impurity,
                    splitter=self.splitter,
                    max_depth=self.max_depth,
                    min_samples_leaf=self.min_instances_per_node,
                    max_features=features,
                    random_state=int(random.integers(2**31)),
                )
                grown.append(tree.fit(x, y, (drawn if drawn.any() else repeats) * weights, check_input=False).tree_)
        return self._converted(grown, training, np.unique(y))

    def _converted(self, grown: list[Any], training: Training, seen: Any) -> Trees:
        def of_all(name: str) -> Any:
            return np.concatenate([getattr(tree, name) for tree in grown])

        sizes = [tree.node_count for tree in grown]
        nodes = {"left": of_all("children_left"), "right": of_all("children_right"), "feature": of_all("feature")}
        nodes["threshold"] = training.binned(self.max_bins).thresholds(
            nodes["feature"], of_all("threshold").astype(int)
        )
        nodes["count"], nodes["value"] = of_all("weighted_n_node_samples"), np.zeros((sum(sizes), training.classes))
        nodes["value"][:, seen] = of_all("value")[:, 0]
        mess, roots = of_all("impurity") * nodes["count"], np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
        nodes["gain"] = (mess - mess[roots + nodes["left"]] - mess[roots + nodes["right"]]) / nodes["count"]
        return assembled(self.kind, sizes, nodes, np.zeros(training.classes), NO_SUBSETS)

    def on_mllib(self, frame: Frame, seed: int) -> Trees:
        return mllib.trees(self.kind, "DecisionTreeClassifier", asdict(self), frame, seed)


@dataclass(frozen=True)
class RandomForest(DecisionTree):
    num_trees: Count = 20
    subsampling_rate: Share = 1.0
    feature_subset_strategy: Subset = "auto"
    rows_per_tree: Annotated[int, Field(ge=10)] | None = None

    kind = "forest"
    grows = "num_trees"

    @property
    def strategy(self) -> Subset:
        return "sqrt" if self.feature_subset_strategy == "auto" else self.feature_subset_strategy

    def share(self, rows: int) -> float:
        return min(self.subsampling_rate, (self.rows_per_tree or rows) / rows)

    def sampling(self, rows: int, features: int) -> tuple[int, float | None, int]:
        return self.num_trees, self.share(rows), features_per_split(self.strategy, features)

    def on_mllib(self, frame: Frame, seed: int) -> Trees:
        settings = asdict(self) | {"feature_subset_strategy": str(self.strategy)}
        if settings.pop("rows_per_tree"):
            settings["subsampling_rate"] = self.share(frame.rows.count())
        return mllib.trees(self.kind, "RandomForestClassifier", settings, frame, seed)


@dataclass(frozen=True)
class ExtraTrees(RandomForest):
    max_bins: Annotated[int, Field(ge=2, le=4096)] = 256

    splitter = "random"

    def obstacle(self, engine: str, classes: int) -> str:
        return "MLlib has no extra trees" if engine == "mllib" else ""

    def sampling(self, rows: int, features: int) -> tuple[int, float | None, int]:
        trees, share, per_split = super().sampling(rows, features)
        return trees, None if share == 1 else share, per_split
