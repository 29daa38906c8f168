"""`sparksweep publish`: log and register a job that MLflow did not take at the time."""

from pathlib import Path

from sparksweep.config.settings import Publish
from sparksweep.report import console
from sparksweep.tracking import store
from sparksweep.tracking.record import Record


def publish(settings: Publish) -> None:
    folder = Path(settings.folder).expanduser()
    record = Record.load(folder)
    with store.connected() as client:
        try:
            record.join(client)
            record.log_results(client, folder)
            record.log_model(client, folder)
        finally:
            record.save(folder)  # so that another try repeats nothing
    console.published(record.model_uri, record.registry_name, record.parent.run_id)
    console.say(f"You may delete {folder}.")
