"""What the tree families share: their settings, and putting any learner's nodes into one form."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from sparksweep.fitted.heads import Trees
from sparksweep.fitted.values import Array
from sparksweep.learners.learner import Learner

Share: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Count: TypeAlias = Annotated[int, Field(ge=1, le=100_000)]
Subset: TypeAlias = Literal["auto", "all", "sqrt", "log2", "onethird"] | Share
_GRAIN = 2.0**32


@dataclass(frozen=True)
class TreeLearner(Learner):
    max_depth: Annotated[int, Field(ge=1, le=30)] = 5
    max_bins: Annotated[int, Field(ge=2, le=4096)] = 32
    min_instances_per_node: Count = 1


def features_per_split(strategy: Subset, features: int) -> int:
    counts = {"all": features, "sqrt": math.sqrt(features), "log2": math.log2(features), "onethird": features / 3}
    return max(math.ceil(counts[strategy] if isinstance(strategy, str) else strategy * features), 1)


def assembled(kind: str, sizes: Sequence[int], nodes: Mapping[str, Array], base: Array, subsets: Array) -> Trees:
    """`nodes` has the fields of all nodes, and `sizes` says how many each tree has."""
    leaf = nodes["left"] < 0
    value = nodes["value"] if kind == "boosted" else _exact_shares(nodes["value"])
    return Trees(
        kind,
        starts=np.cumsum([0, *sizes]),
        feature=np.where(leaf, -1, nodes["feature"]).astype(np.int32),
        threshold=np.where(leaf, 0.0, nodes["threshold"]),
        left=nodes["left"].astype(np.int32),
        right=nodes["right"].astype(np.int32),
        subset=nodes.get("subset", np.full(len(leaf), -1)).astype(np.int32),
        value=value.astype(float),
        count=nodes["count"].astype(np.float32),
        gain=np.where(leaf, 0, nodes["gain"]).astype(np.float32),
        subsets=subsets,
        base=base,
    )


NO_SUBSETS = np.zeros((0, 0), bool)


def _exact_shares(counts: Array) -> Array:
    """Shares on a binary grid add up without rounding, so that Spark and NumPy break a forest's ties alike."""
    counts = counts.clip(0).astype(float)
    counts[counts.sum(axis=1) == 0] = 1
    ends = np.round(np.cumsum(counts, axis=1) / counts.sum(axis=1, keepdims=True) * _GRAIN)
    return np.asarray(np.diff(ends, axis=1, prepend=0) / _GRAIN)
