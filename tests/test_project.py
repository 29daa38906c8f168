"""The project as it is shipped: its files, its wheel, its README and `mlflow run`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import yaml
from support import ONE, ROOT, customers, finished, runs_of, saved, started

from sparksweep import arguments

SHIPPED = ("MLproject", "conda.yaml", "pyproject.toml", "README.md", "conf", "data", "src")


def checkout(folder):
    folder.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def test_conda_yaml_has_the_dependencies_of_pyproject_toml():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert yaml.safe_load((ROOT / "conda.yaml").read_text())["dependencies"][-1]["pip"] == declared


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    finished(started("build", "-t", "wheel", "-d", tmp_path, program=["hatchling"], cwd=ROOT))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    assert Path("site/sparksweep/report/page.html").exists()
    assert "1,316 rows" in finished(started("describe", "experiment=groups_tree", cwd="site"))


def test_help_fits_a_screen_and_neither_it_nor_a_typo_loads_anything_heavy():
    assert len(arguments.HELP.splitlines()) < 24
    assert max(map(len, arguments.HELP.splitlines())) <= 80
    script = (
        "import sys; from sparksweep.cli import main; print(main(['--help']), main(['train', 'model.gbt.dept=1']), "
        "{'pyspark', 'mlflow', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert finished(started(program=[sys.executable, "-c", script])).endswith("0 1 set()\n")


def test_the_overrides_of_mlflow_run_keep_their_quotes_and_lists():
    words = ["train", "--data.path=", "--overrides=fill=[mean, mode] data.label='Is it' -m", "--split.seed", "3"]
    asked = arguments.parse(words)
    assert (asked.overrides, asked.multirun) == (["fill=[mean, mode]", "data.label='Is it'", "split.seed=3"], True)


def test_mlflow_run_works_from_a_git_url_with_relative_paths(tmp_path, client):
    repository = checkout(tmp_path / "repository")
    for words in ("init -qb main", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm test"):
        subprocess.run(["git", *words.split()], cwd=repository, check=True)
    url = "https://example.invalid/sparksweep.git"
    redirect = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{repository}.insteadOf", "GIT_CONFIG_VALUE_0": url}
    saved(customers(), "my table.csv")

    def run(*words, **parameters):
        given = [word for key, value in parameters.items() for word in ("-P", f"{key}={value}")]
        return finished(
            started("run", url, "--env-manager", "local", *words, *given, program=["mlflow"], env=os.environ | redirect)
        )

    run(data="my table.csv", label="churn", overrides=" ".join(ONE))
    (parent,), (child,) = runs_of(client)
    assert (parent.info.status, parent.data.params["label"], parent.data.params["best.model"]) == (
        "FINISHED",
        "churn",
        "logistic",
    )
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    run("-e", "predict", model_uri="models:/my_table_churn@challenger", input="my table.csv", output="out.csv")
    assert len(Path("out.csv").read_text().splitlines()) == 301


def test_the_commands_and_the_python_in_the_readme_run(cli):
    readme = (ROOT / "README.md").read_text()
    saved(customers().rename(columns={"churn": "Churn"}), "churn.csv")
    saved(customers(seed=1).rename(columns={"churn": "Churn"}), "new.csv")
    commands = [shlex.split(line, comments=True) for line in re.findall(r"(?m)^sparksweep .*", readme)]
    assert {words[1] for words in commands} == {"train", "describe", "predict", "promote"}
    for words in commands:
        cli(*words[1:])
    names = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], names)
    assert len(names["result"].leaderboard) > 1
    targets = re.findall(r"(?m)^make (\w+)", readme)
    assert targets
    assert subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, capture_output=True).returncode == 0


def test_imports_point_one_way():
    order = re.findall(r"(?m)^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text())
    assert len(order) == 11
    for index, package in enumerate(order):
        source = "".join(file.read_text() for file in (ROOT / "src/sparksweep" / package).glob("*.py"))
        allowed = set() if package == "fitted" else {"errors", *order[: index + 1]}
        assert set(re.findall(r"from sparksweep(?:\.| import )(\w+)", source)) <= allowed, package
