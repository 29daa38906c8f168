import csv
import gzip
import io
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import customers, profiled, saved, settings_of

from sparksweep.errors import UserError
from sparksweep.table import delimited
from sparksweep.table.files import Reader

CLEAN = "city,size,kind\nZürich,1.5,a\nKöln,2.5,b\nBern,1200.25,a\nGraz,,b\n"
READING = settings_of().data


def read(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return pa.concat_tables(Reader.of(name, READING))


def meaning(content, name="t.csv"):
    read(content, name)
    table = profiled(f"data.path={name}", "data.label=kind")
    return table.head.column_names, table.digest, sorted(table.typed["city"].levels)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n") + "   \n",
        "Sales report\n\n" + CLEAN,
        "Sales report,,\n" + CLEAN + ",,\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("kind", "kind,"),
        CLEAN.replace("Bern", ' "Bern" '),
        *(CLEAN.replace(",,", f",{word},") for word in ("NA", "N/A", "NULL", "NaN", "?", " ", "inf")),
    ],
)
def test_a_file_as_people_save_it_means_what_the_clean_one_does(content):
    assert meaning(content) == meaning(CLEAN)


def test_every_format_gives_the_same_table(spark):
    frame, label = customers(60), "data.label=churn"
    digest = profiled(*saved(frame)).digest
    Path("t.csv.gz").write_bytes(gzip.compress(Path("customers.csv").read_bytes()))
    frame.to_parquet("t.parquet")
    frame.to_parquet("by_plan", partition_cols=["visits"])
    frame.to_json("t.jsonl", orient="records", lines=True)
    Path("parts").mkdir()
    for index in range(3):
        frame[index::3].to_csv(f"parts/{index}.tsv", sep="\t", index=False)
    for path in (
        "t.csv.gz",
        "t.parquet",
        "by_plan",
        "t.jsonl",
        "parts",
        "parts/*.tsv",
        Path("t.parquet").resolve().as_uri(),
    ):
        assert profiled(f"data.path={path}", label).digest == digest, path


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "Linz,3\n", "t.csv", "Line 6 of t.csv has 2 fields"),
        (CLEAN + "Linz,3,a,b\n", "t.csv", "Line 6 of t.csv has 4 fields"),
        (CLEAN.replace("Köln", '"Köln'), "t.csv", "Line 3 of t.csv has broken quotes"),
        (CLEAN.replace("Köln", '"Kö"ln'), "t.csv", "Line 3 of t.csv has broken quotes"),
        ("1,2.5,a\n2,3.5,b\n3,1.5,a\n", "t.csv", "data.header=false"),
        ("", "t.csv", "is empty"),
        ("PK", "t.xlsx", "Save it as CSV"),
        ('{"a": 1}\n[2]\n', "t.jsonl", "Line 2"),
        ("a,b\n1," + "x" * 1_100_000, "t.csv", "more than 1,000,000 bytes"),
        (",".join(f"c{i}" for i in range(5001)), "t.csv", "the limit is 5,000"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_is_refused_with_its_cause(content, name, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


def test_empty_repeated_and_case_twin_names_are_named_as_spark_names_them(spark):
    assert (
        read(",a,a,B,b\n1,x,y,z,w\n").column_names == spark.read.csv(str(Path("t.csv").resolve()), header=True).columns
    )


def test_only_double_quotes_quote():
    assert read("x,y\n1,'-1'\n2,'1'\n")["y"].to_pylist() == ["'-1'", "'1'"]


def test_a_quoted_line_break_may_straddle_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 16)
    assert (
        read("n,note\n" + '1,"two\nlines, and ""more""\nhere"\n' * 20)["note"].to_pylist()
        == ['two\nlines, and "more"\nhere'] * 20
    )


CELLS = st.text("abcé€ ,;\t\"'\n1.", max_size=8).map(lambda text: f"v{text}w")


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(CELLS, st.integers(0, 99).map(str), CELLS), min_size=3, max_size=8),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_in_any_dialect_reads_back(rows, separator, ending, encoding, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows([("p", "q", "r"), *rows])
    assert [tuple(row.values()) for row in read(text.getvalue().encode(encoding)).to_pylist()] == rows
