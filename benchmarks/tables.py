"""Made-up tables of any size."""

from pathlib import Path

import numpy as np
import pandas as pd

TITANIC = Path(__file__).parents[1] / "data" / "titanic.csv"


def titanic_shaped(rows, file):
    """Passengers drawn again, with new ages and fares and a tenth of the fates flipped, so that few rows repeat."""
    random, real = np.random.default_rng(rows), pd.read_csv(TITANIC)
    for start in range(0, rows, 500_000):
        count = min(rows - start, 500_000)
        drawn = real.iloc[random.integers(len(real), size=count)].assign(PassengerId=np.arange(count) + start + 1)
        drawn["Age"] = (drawn.Age + random.normal(0, 3, count)).clip(0.1).round(1)
        drawn["Fare"] = (drawn.Fare * random.lognormal(0, 0.2, count)).round(2)
        drawn["Survived"] ^= (random.random(count) < 0.1).astype(int)
        drawn.to_csv(file, index=False, header=not start, mode="a" if start else "w")
    return file


def general(rows, file, numbers, categories=0, levels=10, classes=2):
    """A label that depends on a few of the columns, with gaps in some."""
    random = np.random.default_rng(0)
    x, codes = random.normal(size=(rows, numbers)).round(3), random.zipf(1.3, (rows, categories)) % levels
    margins = np.tanh(x[:, :8] @ random.normal(size=(min(numbers, 8), classes))) * 2 + (x[:, 0] * x[:, 1])[:, None]
    for column in codes.T[:3]:
        margins += random.normal(size=(levels, classes))[column]
    x[:, ::3][random.random(x[:, ::3].shape) < 0.05] = np.nan
    table = {f"x{i}": column for i, column in enumerate(x.T)}
    table |= {f"c{i}": np.char.add("level", column.astype(str)) for i, column in enumerate(codes.T)}
    pd.DataFrame(table | {"label": (margins + random.gumbel(size=margins.shape)).argmax(axis=1)}).to_csv(
        file, index=False
    )
    return file
