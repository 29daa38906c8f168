from pathlib import Path

import pytest
from support import settings_of

from sparksweep.config import compose, overrides
from sparksweep.config.settings import Train
from sparksweep.errors import UserError
from sparksweep.search import grid


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("split.fold=3", "Unknown setting 'split.fold'. Did you mean 'split.folds'"),
        ("+any.key=1", "Unknown setting 'any.key'"),
        ("model=random_forrest", "Did you mean 'random_forest'"),
        ("model.gbt.max_dept=3", "Did you mean 'model.gbt.max_depth'"),
        ("model.extra_trees.num_trees=3", "Add model=extra_trees"),
        ("model.gbt.max_depth=[]", "The grid is empty"),
        ("fill=[]", "The grid is empty"),
        ("split.test=1.5", "split.test cannot be 1.5"),
        ("model.gbt.max_depth=31", "model.gbt.max_depth cannot be 31"),
        (f"model.gbt.max_iter={list(range(1, 1000))}", "the limit is 5,000"),
        ("churn.csv", "Write key=value"),
    ],
)
def test_a_wrong_setting_is_named_with_its_cure(override, message):
    with pytest.raises(UserError, match=message):
        grid.candidates(settings_of(override))


def test_another_table_inherits_nothing_from_titanic():
    settings = settings_of("data.path=churn.csv")
    assert (settings.data.label, settings.data.columns, settings.features.codes) == (None, (), {})


def test_a_preset_leaves_no_phantom_model_behind():
    assert [option.name for option in settings_of("experiment=kaggle_forest", "model=gbt").model] == ["gbt"]


@pytest.mark.parametrize("text", ["données (2024), v=2.csv", "Delta 15 N (o/oo)", "${price}", "007", "a'b"])
def test_paths_and_names_are_taken_as_typed(text):
    data = settings_of(f"data.path={text}", f"data.label={text}", f'data.drop=["{text}",b c]').data
    assert (data.path, data.label, data.drop) == (text, text, (text, "b c"))


def test_a_multirun_splits_at_commas_outside_lists():
    assert overrides.jobs(["split.seed=1,2", "fill=[mean,mode]"]) == [
        [f"split.seed={s}", "fill=[mean,mode]"] for s in (1, 2)
    ]


def test_a_users_own_presets_fills_and_grids_load():
    files = {
        "fill/minus.yaml": "minus: {kind: constant, value: [-1, -9]}",
        "model/stumps.yaml": "stumps: {kind: gbt, max_depth: 1}",
        "experiment/mine.yaml": "# @package _global_\ndefaults: [override /fill: [minus], override /model: [stumps]]",
    }
    for name, text in files.items():
        Path("conf", name).parent.mkdir(parents=True)
        Path("conf", name).write_text(text)
    found = grid.candidates(compose.load(Train, ["experiment=mine", "scaler=none"], Path("conf")))
    assert [candidate.name for candidate in found] == ["stumps minus(value=-1) none", "stumps minus(value=-9) none"]
    Path("conf/fill/mean.yaml").write_text("")
    with pytest.raises(UserError, match="Rename it"):
        compose.load(Train, [], Path("conf"))


def test_credentials_are_hidden_and_variables_stay_unresolved(monkeypatch):
    monkeypatch.setenv("BUCKET", "private-bucket")
    settings = settings_of(
        "spark.conf.spark.hadoop.fs.s3a.secret.key=hunter22",
        "spark.scratch=${oc.env:BUCKET}",
        "data.path=ftp://me:swordfish@127.0.0.1/t.csv?sig=abcdef",
    )
    assert settings.spark.scratch == "private-bucket"
    assert "${oc.env:BUCKET}" in repr(settings.given)
    assert not any(word in repr(settings.given) for word in ("hunter22", "private-bucket", "swordfish", "abcdef"))
