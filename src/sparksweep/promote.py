"""`sparksweep promote`: move `champion` to the challenger, if it earns it on rows that neither has seen."""

from collections.abc import Mapping

import numpy as np
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from sparksweep.config.settings import Promote
from sparksweep.errors import UserError, counted, did_you_mean, listed
from sparksweep.report.console import grid, say
from sparksweep.scoring import compare, reading, scorers
from sparksweep.search import metrics
from sparksweep.spark.session import Spark
from sparksweep.tracking import flavours, runs, store
from sparksweep.tracking.store import CHALLENGER, CHAMPION


def promote(settings: Promote, spark: Spark, nested: bool = False) -> bool:
    """Whether that version is the champion now."""
    name, table = settings.name, settings.given.config["input"]
    with store.connected() as client:
        versions = _versions(client, settings)
        title = f"promote {name} v{versions[CHALLENGER]}"
        with runs.opened(client, "promote", title, None, name, nested) as opened:
            answers = [_answers(role, version, settings, spark) for role, version in versions.items()]
            found, error = compare.scores(answers, settings.metric)
            scores = dict(zip(versions, found, strict=True))
            say(f"{name} on {counted(len(answers[0].truth), 'labelled row')} of {table}")
            lines = [(role, versions[role], *(f"{scores[role][m]:.4f}" for m in metrics.NAMES)) for role in versions]
            say(grid([("", "version", *metrics.NAMES), *lines]))
            logged = {f"{role}_{m}": v for role in scores for m, v in scores[role].items() if not np.isnan(v)}
            if CHAMPION in scores:
                lead = scores[CHALLENGER][settings.metric] - scores[CHAMPION][settings.metric]
                interval = f"{lead - 1.96 * error:+.4f} to {lead + 1.96 * error:+.4f}"
                say(f"Difference in {settings.metric}: {lead:+.4f} (95% interval {interval})")
                logged |= {"difference": lead, "difference_standard_error": error}
            objection = _objection(scores, settings)
            decision = (
                f"Not promoted: {objection}."
                if objection
                else f"Promoted: version {versions[CHALLENGER]} is the champion."
            )
            params = {"registry.name": name, "data.path": table, "promote.metric": settings.metric}
            params |= {f"{role}.version": v for role, v in versions.items()} | {
                f"floors.{m}": v for m, v in settings.floors.items()
            }
            tags = {"decision": "not promoted" if objection else "promoted", runs.NOTE: decision}
            runs.write(client, runs.Entry(title, runs.params(params), logged, tags, run_id=opened.run.info.run_id))
            if not objection:
                _crown(client, name, versions)
            client.set_model_version_tag(name, versions[CHALLENGER], "promotion", decision)
            if opened.ours_to_end:
                client.set_terminated(opened.run.info.run_id)
    say(decision)
    return not objection


def _versions(client: MlflowClient, settings: Promote) -> dict[str, str]:
    try:
        aliases = client.get_registered_model(settings.name).aliases
    except MlflowException:
        names = [model.name for model in client.search_registered_models()]
        raise UserError(
            f"No registered model is called {settings.name!r}.{did_you_mean(settings.name, names)} "
            f"The registry has: {listed(names) or 'nothing'}."
        ) from None
    if not (challenger := settings.version or aliases.get(CHALLENGER)):
        raise UserError(f"{settings.name} has no challenger. Train one, or set version=.")
    return {CHALLENGER: str(challenger)} | ({CHAMPION: str(aliases[CHAMPION])} if CHAMPION in aliases else {})


def _answers(role: str, version: str, settings: Promote, spark: Spark) -> compare.Answers:
    table = settings.given.config["input"]
    with flavours.fetched(f"models:/{settings.name}/{version}") as fetched:
        blocks = scorers.scored(reading.reader_of(settings, spark), fetched, settings, spark)
        answers = compare.collect(fetched.model, blocks, table)
    if answers.is_training_table:
        raise UserError(f"{table} is the table that the {role}, version {version}, was trained on. Give it new rows.")
    return answers


def _objection(scores: Mapping[str, Mapping[str, float]], settings: Promote) -> str:
    own, metric = scores[CHALLENGER], settings.metric
    if np.isnan(own[metric]):
        raise UserError(f"{metric} is not defined on rows of one class. Choose another metric, or other rows.")
    for name, floor in settings.floors.items():
        if metrics.merit(name, own[name]) < metrics.merit(name, floor):
            return f"its {name}, {own[name]:.4f}, misses the floor of {floor}"
    if CHAMPION in scores and metrics.merit(metric, own[metric]) < metrics.merit(metric, scores[CHAMPION][metric]):
        return f"its {metric} is worse than the champion's"
    return ""


def _crown(client: MlflowClient, name: str, versions: Mapping[str, str]) -> None:
    new, old = versions[CHALLENGER], versions.get(CHAMPION)
    if str(client.get_registered_model(name).aliases.get(CHAMPION)) != str(old):
        raise UserError("The champion changed while the models were being compared. Run promote again.")
    if old and old != new:
        client.set_model_version_tag(name, new, "previous_champion", old)
    client.set_registered_model_alias(name, CHAMPION, new)
