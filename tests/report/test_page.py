import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from mlflow import MlflowClient
from support import customers, runs_of, saved

GRID = ("fill=[mean,median]", "scaler=[minmax,standard]", "model=[logistic,decision_tree]", "split.folds=3")


def test_the_report_answers_in_order_holds_no_rows_and_keeps_text_as_text(cli, client):
    script, bold = "<script>alert(1)</script>", "<b>$x^$</b>"
    frame = customers().rename(columns={"age": script}).replace({"yes": bold})
    cli("train", *saved(frame), *GRID)
    page = Path(client.download_artifacts(runs_of(client)[0][0].info.run_id, "report.html", ".")).read_text()
    assert re.findall("<h2>(.*)</h2>", page) == [
        "What won",
        "Candidates within noise of it",
        "What each axis was worth",
        "Which columns matter",
        "Where it is right and wrong",
        "What was done with each column",
        "To repeat this run",
    ]
    assert re.search(r"Permutation.*?<td>(.*?)</td>", page, re.DOTALL)[1] == "&lt;script&gt;alert(1)&lt;/script&gt;"
    assert "sparksweep train data.path=customers.csv data.label=churn" in page
    assert not any(text in page for text in ("<script", bold, " src=", 'href="http'))
    assert not any(f">{name}<" in page for name in frame.customer_id)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_user_compares_runs_opens_the_report_and_finds_the_alias(cli, served_store, monkeypatch):
    from playwright.sync_api import expect, sync_playwright

    monkeypatch.setenv("MLFLOW_TRACKING_URI", served_store)
    cli("train", *saved(customers(), "browsed.csv"), *GRID)
    client = MlflowClient()
    experiment = client.get_experiment_by_name("browsed_churn").experiment_id
    runs = client.search_runs([experiment], order_by=["metrics.cv_accuracy DESC"])
    parent = next(run for run in runs if "best.model" in run.data.params)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1500, "height": 1100})
        page.route(lambda url: url.startswith("http") and not url.startswith(served_store), lambda route: route.abort())
        expect.set_options(timeout=60_000)
        page.goto(
            f"{served_store}/#/experiments/{experiment}/runs?orderByKey=metrics.%60cv_accuracy%60&orderByAsc=false"
        )
        expect(page.get_by_text("sweep on browsed").first).to_be_visible()
        ids = json.dumps([run.info.run_id for run in runs if run is not parent])
        query = urlencode({"runs": ids, "experiments": json.dumps([experiment])}, quote_via=quote)
        page.goto(f"{served_store}/#/compare-runs?{query}")
        expect(page.locator(".axis-title", has_text="cv_accuracy")).to_be_visible()
        expect(page.locator(".axis-title", has_text="fill")).to_be_visible()
        page.goto(f"{served_store}/#/experiments/{experiment}/runs/{parent.info.run_id}/artifacts/report.html")
        expect(page.frame_locator("iframe").get_by_text("Which columns matter")).to_be_visible()
        page.goto(f"{served_store}/#/experiments/{experiment}/runs/{parent.info.run_id}")
        page.locator('a[href*="models/browsed_churn"]').first.click()
        expect(page.get_by_text("challenger").first).to_be_visible()
        browser.close()
