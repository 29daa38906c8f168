import numpy as np
import pandas as pd
import pytest
from support import customers, folds_of, profiled, saved

from sparksweep.errors import UserError

ROWS = np.arange(300)
RANDOM = np.random.default_rng(1)


def column(cells, *overrides):
    table = profiled(*saved(customers().drop(columns="age").assign(extra=cells)), *overrides)
    return next(column for column in table.columns if column.name == "extra")


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (ROWS + 1, "a row number"),
        ([f"C-{n * 7919}" for n in ROWS], "an id"),
        (2**60 + ROWS * 3, "an id"),
        ("same", "constant"),
        (None, "empty"),
        ([f"called about bill {n} again" for n in ROWS], "free text"),
    ],
)
def test_a_column_that_says_nothing_is_left_out_unless_kept(cells, why):
    assert why in column(cells).left_out
    assert not column(cells, "data.keep=[extra]").left_out


@pytest.mark.parametrize("cells", [RANDOM.normal(size=300), RANDOM.choice(10**6, 300, replace=False)])
def test_a_measurement_whose_values_all_differ_is_used(cells):
    assert column(cells).verdict == "used"


def test_a_stray_word_among_numbers_is_named():
    cells = ["twelve" if n == 7 else n % 50 for n in ROWS]
    assert "row 8: 'twelve' is not a number" in column(cells).fault
    assert column(cells, "data.missing=[twelve]").gaps == 1


def test_na_among_country_codes_is_namibia_and_none_is_a_level():
    assert column(["NA", "DE", "FR"] * 100).gaps == column(["None", "some", "lots"] * 100).gaps == 0


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ"]
)
def test_dates_are_read_in_their_common_spellings(spelling):
    days = pd.date_range("2023-01-01", periods=300)
    assert sorted(column(days.strftime(spelling)).values) == [day.timestamp() for day in days]


def test_day_and_month_are_never_guessed():
    cells = ["01/02/2024", "03/04/2024"] * 150
    assert "data.dates=dmy or data.dates=mdy" in column(cells).fault
    assert column(cells, "data.dates=dmy").values.min() == pd.Timestamp("2024-02-01").timestamp()


def test_a_comma_that_could_be_either_mark_is_never_guessed():
    cells = ["1,234", "5,678"] * 150
    assert "data.decimal" in column(cells).fault
    assert column(cells, "data.decimal=,").values.min() == 1.234


def test_a_column_that_gives_the_label_away_stops_the_job_and_a_strong_one_is_flagged():
    leak = customers().churn.map({"yes": "gone", "no": "here"})
    with pytest.raises(UserError, match=r"gives the label away.*data.drop=\[extra\].*data.keep"):
        folds_of(*saved(customers().assign(extra=leak)))
    assert not column(leak, "data.keep=[extra]").fault
    assert column(leak.where(ROWS % 10 > 0, "gone")).verdict.startswith("used; strong")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Yes", "yes", " yes", "Yes", "No", "No"], ("No", "Yes")),
        (["1", "1.0", "1", "0", "0", "0.0"], ("0", "1")),
        (["10", "9", "10", "9", "2", "2"], ("2", "9", "10")),
    ],
)
def test_spellings_of_a_class_are_one_class_and_classes_are_sorted(cells, classes):
    assert profiled(*saved(customers().assign(churn=cells * 50))).label.classes == classes


def test_rows_without_a_label_are_counted():
    table = profiled(*saved(customers().assign(churn=lambda frame: frame.churn.where(ROWS >= 7))))
    assert (len(table.y), table.notes) == (293, ["Left out 7 unlabelled rows."])
