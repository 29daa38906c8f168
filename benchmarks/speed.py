"""sparksweep beside stock Spark ML. Usage: speed.py [forest sweep million serving | scale shapes]

Every training job is a whole process, on a new MLflow store. Run nothing else meanwhile.
"""

import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path
from statistics import median

import tables
from timing import python, sparksweep

HERE = Path(__file__).resolve().parent
COLUMNS = ["data.label=Survived", "data.columns=[Pclass,Sex,Age,SibSp,Parch,Fare,Embarked]", "split.test=0"]
FOREST = [
    *("fill=mean", "scaler=minmax", "model=random_forest"),
    *("model.random_forest.num_trees=[5,10,15,20]", "model.random_forest.max_depth=5"),
]
SWEEP = [
    *("fill=[mean,median]", "scaler=[minmax,standard]", "model=[random_forest,gbt,logistic]"),
    *("model.random_forest.num_trees=[20,50,100]", "model.random_forest.max_depth=[4,8]"),
    *("model.gbt.max_iter=[20,50]", "model.gbt.max_depth=4", "model.logistic.reg_param=[0.01,0.1]"),
]


def fresh():
    return WORK / uuid.uuid4().hex


@cache
def passengers(rows):
    return tables.titanic_shaped(rows, WORK / f"passengers{rows}.csv")


@cache
def stock(job, path):
    folder = fresh()
    return folder, python(folder, HERE / "stock.py", job, path)


def compare(title, job, path, *overrides):
    ours = [sparksweep(fresh(), "train", *overrides) for _ in range(3)]
    theirs, seconds = stock(job, path)[1], median(run.seconds for run in ours)
    print(
        f"{title}: stock {theirs.seconds:.1f} s, sparksweep {seconds:.1f} s, {theirs.seconds / seconds:.1f}x; "
        f"cv_accuracy {theirs.figure('cv_accuracy')} and {ours[0].figure('cv_accuracy')}"
    )


def forest():
    compare("kaggle_forest", "forest", tables.TITANIC, "experiment=kaggle_forest")


def sweep():
    compare("40 candidates", "sweep", tables.TITANIC, *COLUMNS, *SWEEP)


def million():
    compare("a million rows", "forest", passengers(10**6), f"data.path={passengers(10**6)}", *COLUMNS, *FOREST)


def serving():
    def latencies(folder, trained):
        return python(folder, HERE / "latency.py", trained.model_uri, passengers(10**5))

    theirs = latencies(*stock("forest", tables.TITANIC))
    print(f"stock pyfunc: first answer {theirs.figure('first'):.1f} s, one row {theirs.figure('warm') * 1000:.1f} ms, "
          f"100,000 rows {theirs.figure('batch'):.2f} s")  # fmt: skip
    big = ["model=random_forest", "model.random_forest.num_trees=300", "model.random_forest.max_depth=12"]
    boosted = ["model=gbt", "model.gbt.max_iter=200"]
    models = {"kaggle_forest": ["experiment=kaggle_forest"], "300 trees of depth 12": big, "200 rounds": boosted}
    for title, overrides in (models | {"kaggle_best": ["experiment=kaggle_best"]}).items():
        folder = fresh()
        ours = latencies(folder, sparksweep(folder, "train", *overrides))
        each = (("first", 1, "s"), ("warm", 1000, "ms"), ("batch", 1, "s"))
        print(
            f"{title}:",
            *(f"{ours.figure(k) * f:.2f} {unit} ({theirs.figure(k) / ours.figure(k):.1f}x)" for k, f, unit in each),
        )


def alone(title, folder, *arguments):
    run = sparksweep(folder, *arguments)
    print(f"{title}: {run.seconds:.1f} s, {run.gigabytes:.2f} GB")
    return run


def scale():
    for rows in (10**5, 10**6, 10**7):
        folder, table = fresh(), [f"data.path={passengers(rows)}", *COLUMNS, *FOREST]
        uri = alone(f"{rows:,} rows, memory", folder, "train", *table, "engine=memory").model_uri
        alone(
            f"{rows:,} rows, predict",
            folder,
            "predict",
            f"model_uri={uri}",
            f"input={passengers(rows)}",
            "output=out.csv",
        )
        alone(f"{rows:,} rows, mllib", fresh(), "train", *table, "engine=mllib", "spark.conf.spark.driver.memory=4g")


def shapes():
    for title, rows, shape in (
        ("1,000 columns", 2_000, {"numbers": 1000}),
        ("5,000 levels", 50_000, {"numbers": 5, "categories": 5, "levels": 5000}),
        ("10 classes", 20_000, {"numbers": 20, "categories": 2, "classes": 10}),
        ("20 columns", 200_000, {"numbers": 16, "categories": 4}),
    ):
        file = tables.general(rows, WORK / "shape.csv", **shape)
        alone(f"default job, {rows:,} rows, {title}", fresh(), "train", f"data.path={file}", "data.label=label")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (forest, sweep, million, serving, scale, shapes)}
    with tempfile.TemporaryDirectory() as work:
        WORK = Path(work)
        for name in sys.argv[1:] or ["forest", "sweep", "million", "serving"]:
            parts[name]()
