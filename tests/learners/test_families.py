from dataclasses import fields, replace

import numpy as np
import pytest
from support import candidate_of, customers, folds_of, profiled, saved, settings_of

from sparksweep.fitted.model import blended
from sparksweep.learners import forests
from sparksweep.learners.families import MODELS
from sparksweep.search import metrics
from sparksweep.search.frames import Frames
from sparksweep.spark.session import Spark
from sparksweep.table.rows import TEST

OTHER_VALUES = {
    **{"class_weight": "balanced", "max_depth": 2, "max_bins": 4, "min_instances_per_node": 30, "impurity": "entropy"},
    **{"num_trees": 3, "subsampling_rate": 0.5, "feature_subset_strategy": 0.1, "max_iter": 2, "step_size": 0.5},
    **{"reg_param": 0.5, "elastic_net_param": 1.0, "rows_per_tree": 50},
}


def both_engines(table, *overrides):
    folds, candidate = folds_of(*table, "split.test=0.5"), candidate_of("fill=median", "scaler=standard", *overrides)
    with Spark(settings_of().spark) as spark:
        fitters = (folds, Frames(folds, profiled(*table), spark))
        members = [fitter.fit(candidate.recipe, candidate.learner, None) for fitter in fitters]
    test = folds.rows.held_out(TEST)
    return test.y, *(blended([member], test.viewed) for member in members)


@pytest.mark.parametrize(
    ("model", "classes"), [("decision_tree", 3), ("random_forest", 2), ("random_forest", 3), ("gbt", 2)]
)
def test_trees_reach_the_same_quality_on_both_engines(spark, model, classes):
    y, *shares = both_engines(saved(customers(4000, classes)), f"model={model}")
    memory, mllib = (metrics.scores(y, each, 1) for each in shares)
    assert memory["accuracy"] == pytest.approx(mllib["accuracy"], abs=0.02)
    assert memory["auc"] == pytest.approx(mllib["auc"], abs=0.015)


@pytest.mark.parametrize(
    ("classes", "setting"), [(2, "class_weight=balanced"), (3, "reg_param=0.1"), (2, "elastic_net_param=0.5")]
)
def test_logistic_regression_is_the_same_model_on_both_engines(spark, classes, setting):
    overrides = ("model=logistic", "model.logistic.reg_param=0.02", f"model.logistic.{setting}")
    _, memory, mllib = both_engines(saved(customers(600, classes)), *overrides)
    np.testing.assert_allclose(memory, mllib, atol=3e-3)


@pytest.mark.parametrize("model", ["random_forest", "extra_trees", "decision_tree", "gbt", "logistic"])
def test_no_setting_is_a_placebo(model):
    folds, candidate = folds_of(*saved(customers())), candidate_of(f"model={model}")

    def shares(**changes):
        return blended([folds.fit(candidate.recipe, replace(candidate.learner, **changes), None)], folds.rows.viewed)

    for name in {field.name for field in fields(MODELS[model])} - {"early_stopping"}:
        assert not np.allclose(shares(), shares(**{name: OTHER_VALUES[name]})), name


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forest_of_many_rows_is_as_good_from_histograms(monkeypatch, classes):
    folds, candidate = folds_of(*saved(customers(5000, classes))), candidate_of("model=random_forest")
    test, losses = folds.rows.held_out(TEST), []
    for many in (10**9, 0):
        monkeypatch.setattr(forests, "_MANY_ROWS", many)
        member = folds.fit(candidate.recipe, candidate.learner, None)
        losses.append(metrics.losses(test.y, blended([member], test.viewed)).mean())
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.04)
