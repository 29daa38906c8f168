"""What every model family offers, and what it is given."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np

from sparksweep.config.settings import Section
from sparksweep.fitted.heads import Head
from sparksweep.fitted.values import Array
from sparksweep.learners.bins import Binned, binned


@dataclass(frozen=True, eq=False)
class Training:
    """One fold in memory. Fits that share a recipe share this."""

    x: Array
    y: Array
    classes: int
    levels: tuple[int, ...]  # of each column of x; 0 for a number
    held_out: Callable[[], tuple[Array, Array]] | None  # only for knowing when to stop
    _binned: dict[int, Binned] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def binned(self, max_bins: int) -> Binned:
        with self._lock:
            if max_bins not in self._binned:
                self._binned[max_bins] = binned(self.x, self.y, self.levels, max_bins)
            return self._binned[max_bins]


@dataclass(frozen=True, eq=False)
class Frame:
    """One fold in Spark: a DataFrame with `features`, `label` and `weight`."""

    rows: Any
    classes: int
    levels: tuple[int, ...]


@dataclass(frozen=True)
class Learner(Section):
    """A subclass is one `kind` of conf/model, and its fields are that file's settings, with MLlib's defaults."""

    class_weight: Literal["none", "balanced"] = "none"

    is_linear: ClassVar[bool] = False  # it sees scaled numbers and one-hot categories
    grows: ClassVar[str] = ""  # the setting whose smaller values are the start of a larger fit
    needs_mllib: ClassVar[bool] = False
    libraries: ClassVar[
        tuple[str, ...]
    ] = ()  # imported before the fits, because threads importing at once can deadlock

    @property
    def ramps(self) -> int:
        return 0

    @property
    def stops_early(self) -> bool:
        return False

    def without_stopping(self) -> Self:
        return self

    def obstacle(self, engine: str, classes: int) -> str:
        """Why it cannot run here, if it cannot."""
        return ""

    def in_memory(self, training: Training, seed: int) -> Head:
        raise NotImplementedError

    def on_mllib(self, frame: Frame, seed: int) -> Head:
        raise NotImplementedError

    def class_weights(self, y: Array, classes: int) -> Array:
        counts = np.bincount(y, minlength=classes)
        if self.class_weight == "none":
            return np.ones(classes)
        return np.asarray(len(y) / np.count_nonzero(counts) / counts.clip(1))
