"""From the feature matrix to class probabilities: weights, or trees."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .values import Array

_STEP = 32768  # trees x rows walked together: small enough to stay in the processor's cache
_BLOCK, _MOST_THREADS = 2**21, 4  # leaf values that a thread holds; more threads would wait for the interpreter
NODE_FIELDS = ("feature", "threshold", "left", "right", "subset", "value", "count", "gain")


def softmax(margins: Array) -> Array:
    """One column of margins is the log odds of the second class."""
    if margins.shape[1] == 1:
        second = 0.5 + 0.5 * np.tanh(0.5 * margins)
        return np.concatenate([1 - second, second], axis=1)
    odds = np.exp(margins - margins.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Array  # features x margins
    intercept: Array

    def probabilities(self, x: Array) -> Array:
        return softmax(x @ self.weights + self.intercept)

    def staged(self, x: Array, sizes: Sequence[int]) -> list[Array]:
        return [self.probabilities(x)] * len(sizes)

    def first(self, size: int) -> "Linear":
        return self


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees, one tree after another.

    A row goes left if its value is at most the threshold or, where `subset` is not -1, if that row of `subsets` is
    true for its code. A forest's leaves hold class shares. Boosted leaves hold margins, with a tree for each margin in
    each round, and start from `base`.
    """

    kind: str  # tree, forest or boosted
    starts: Array  # each tree's root, then the number of nodes
    feature: Array
    threshold: Array
    left: Array  # counted from the tree's root; -1 in a leaf
    right: Array
    subset: Array
    value: Array
    count: Array
    gain: Array
    subsets: Array
    base: Array

    @property
    def per_round(self) -> int:
        return len(self.base) if self.kind == "boosted" else 1

    @property
    def size(self) -> int:
        return (len(self.starts) - 1) // self.per_round

    @property
    def steps(self) -> int:
        """That one row takes down all trees."""
        return (len(self.starts) - 1) * self._walk[2]

    def first(self, size: int) -> "Trees":
        starts = self.starts[: size * self.per_round + 1]
        return replace(self, starts=starts, **{name: getattr(self, name)[: starts[-1]] for name in NODE_FIELDS})

    def probabilities(self, x: Array) -> Array:
        return self.staged(x, [self.size])[0]

    def staged(self, x: Array, sizes: Sequence[int]) -> list[Array]:
        """The probabilities of the first n trees or rounds, for each n of the ascending `sizes`, in one walk."""
        sizes = [min(size, self.size) for size in sizes]
        totals = np.empty((len(sizes), len(x), len(self.base)))
        step = min(max(_BLOCK // len(self.starts) // self.value.shape[1], 16), _STEP // 8)

        def add_up(start: int) -> None:
            values = self.value.take(self._leaves(np.ascontiguousarray(x[start : start + step])), axis=0)
            if self.kind == "boosted":
                values = values.reshape(self.size, self.per_round, -1).transpose(0, 2, 1)
            # Each prefix is summed from the start, so it rounds exactly as that model does alone.
            for total, size in zip(totals, sizes, strict=True):
                total[start : start + step] = values[:size].sum(axis=0)

        if len(x) <= 4 * step:
            list(map(add_up, range(0, len(x), step)))
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
                list(threads.map(add_up, range(0, len(x), step)))
        if self.kind == "boosted":
            return [softmax(total + self.base) for total in totals]
        return [total / size for total, size in zip(totals, sizes, strict=True)]

    def _leaves(self, block: Array) -> Array:
        """For each tree, each row's leaf."""
        roots, rows = self.starts[:-1].astype(np.intp), np.arange(0, block.size, block.shape[1])
        together = _STEP // len(block)
        groups = (roots[start : start + together] for start in range(0, len(roots), together))
        leaves = [self._descend(some.repeat(len(block)), np.tile(rows, len(some)), block.ravel(), 0) for some in groups]
        return np.concatenate(leaves).reshape(len(roots), -1)

    def _descend(self, nodes: Array, rows: Array, cells: Array, done: int) -> Array:
        """From each node to its leaf. `rows` says where in `cells` the row at that node starts."""
        children, feature, depth = self._walk
        for level in range(done, depth):
            if level > done and level >= 8 and level % 3 == 2 and len(nodes) > 2000:  # leave behind those at a leaf
                going = np.flatnonzero(self.left.take(nodes) >= 0)
                nodes[going] = self._descend(nodes.take(going), rows.take(going), cells, level)
                break
            at = feature.take(nodes)
            at += rows
            values = cells.take(at)
            goes_right = values > self.threshold.take(nodes)
            if len(self.subsets):
                nominal = np.flatnonzero(self.subset.take(nodes) >= 0)
                goes_right[nominal] = ~self.subsets[self.subset[nodes[nominal]], values[nominal].astype(np.intp)]
            nodes += nodes
            nodes += goes_right
            nodes = children.take(nodes)
        return nodes

    @cached_property
    def _walk(self) -> tuple[Array, Array, int]:
        """Children side by side, with each leaf leading to itself so that all rows take the same number of steps."""
        roots = self.starts[:-1].repeat(np.diff(self.starts))[:, None]
        leaf = self.left < 0
        children = np.where(leaf[:, None], np.arange(len(leaf))[:, None], np.stack([self.left, self.right], 1) + roots)
        depth, layer = 0, self.starts[:-1]
        while len(layer := children[layer[~leaf[layer]]].ravel()):
            depth += 1
        return children.ravel().astype(np.intp), np.where(leaf, 0, self.feature).astype(np.intp), depth


Head: TypeAlias = Linear | Trees
