import numpy as np
import pytest
from sklearn import metrics as reference
from support import customers, folds_of, profiled, saved, settings_of

from sparksweep.errors import UserError
from sparksweep.search import crossval, grid, metrics
from sparksweep.search.engines import Engine
from sparksweep.search.results import Judge
from sparksweep.spark.session import Spark

QUICK_AUTO = ("experiment=auto", "model=[logistic,gbt,random_forest]", "model.random_forest.num_trees=20")


def searched(*overrides, engine="memory"):
    settings, folds = settings_of(*overrides), folds_of(*overrides)
    ys = [folds.rows.held_out(fold).y for fold in range(settings.split.folds)]
    table = profiled(*overrides)
    with Spark(settings.spark) as spark, Engine(engine, 2, folds, table, spark) as running:
        judge = Judge(settings.search.metric, ys, table.label.positive)
        return crossval.run(grid.candidates(settings), running, judge, settings.search, [])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_metrics_are_scikit_learns(classes):
    random = np.random.default_rng(0)
    y, shares = (
        random.integers(classes, size=200),
        random.dirichlet(np.ones(classes), 20)[random.integers(20, size=200)],
    )
    picked = shares.argmax(axis=1)
    assert metrics.scores(y, shares, 1) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(y, picked),
            "log_loss": reference.log_loss(y, shares),
            "auc": reference.roc_auc_score(y, shares[:, 1] if classes == 2 else shares, multi_class="ovr"),
            "f1": reference.f1_score(y, picked, average="binary" if classes == 2 else "macro"),
            "balanced_accuracy": reference.balanced_accuracy_score(y, picked),
        }
    )


@pytest.mark.parametrize(
    ("engine", "model", "grows"),
    [("memory", "gbt", "max_iter"), ("memory", "random_forest", "num_trees"), ("mllib", "gbt", "max_iter")],
)
def test_a_shared_fit_scores_what_the_candidate_scores_alone(spark, engine, model, grows):
    common = (*saved(customers()), "split.folds=2", "fill=mean", f"model={model}", f"model.{model}.max_depth=3")
    shared = searched(*common, "scaler=[minmax,robust]", f"model.{model}.{grows}=[2,4]", engine=engine)
    alone = searched(*common, "scaler=robust", f"model.{model}.{grows}=2", engine=engine).winner
    assert [r.metrics for r in shared.ranked if r.params[grows] == 2] == [alone.metrics] * 2
    assert shared.ranks == [1, 1, 3, 3]


def test_fills_scalers_and_prefixes_share_one_fit():
    candidates = grid.candidates(settings_of("model=gbt"))
    assert (len(candidates), len(grid.fits(candidates, True)), len(grid.fits(candidates, False))) == (12, 3, 1)


def test_the_folds_statistics_cost_no_spark_job(spark):
    def jobs():
        return spark.sparkContext._jsc.sc().dagScheduler().nextJobId()

    before = jobs()
    assert searched(*saved(customers()), "split.folds=10", "model=logistic").ranked
    assert jobs() == before


def test_a_search_repeats_and_stops_without_the_clock():
    table = saved(customers())
    first, second = (searched(*table, *QUICK_AUTO, "search.patience=1") for _ in range(2))
    assert [(r.name, r.metrics) for r in first.ranked] == [(r.name, r.metrics) for r in second.ranked]
    assert "search.patience skipped" in first.notes[0]
    assert all(r.params["rounds"] < 2000 for r in first.ranked if r.params["model"] == "gbt")


def test_a_spent_budget_still_gives_a_winner_and_counts_the_rest():
    board = searched(*saved(customers()), "search.seconds=0.000001")
    assert (len(board.ranked), board.notes) == (1, ["search.seconds cut the search short: 59 candidates skipped."])


def test_with_shuffled_labels_rates_and_a_blend_stay_at_chance():
    random = np.random.default_rng(0)
    frame = customers(1500).assign(
        churn=random.choice(["no", "yes"], 1500), shop=[f"s/{n}" for n in random.integers(400, size=1500)]
    )
    winner = searched(*saved(frame), *QUICK_AUTO).winner
    assert winner.cv("auc") < 0.55
    assert winner.cv("log_loss") > 0.685


@pytest.mark.parametrize("metric", ["f1", "balanced_accuracy"])
def test_a_threshold_helps_a_rare_class(metric):
    frame = customers(6000).drop(columns="plan")
    table = (
        *saved(frame[(frame.churn == "no") | (frame.index % 12 == 0)]),
        "fill=mean",
        "scaler=none",
        "model=logistic",
    )
    tuned, plain = searched(*table, f"search.metric={metric}").winner, searched(*table).winner
    assert tuned.thresholds[1] < 0.5
    assert tuned.cv(metric) > plain.cv(metric) + 0.02


def test_if_every_candidate_fails_so_does_the_search():
    with pytest.raises(UserError, match=r"Every candidate failed.*too large"):
        searched(*saved(customers().assign(age=[1e200, 2e200] * 150)), "model=logistic", "scaler=none")
