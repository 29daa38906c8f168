from mlflow import MlflowClient
from support import ONE, customers, saved


def test_the_champion_moves_only_when_it_is_earned(cli, served_store, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", served_store)
    client, table = MlflowClient(), (*saved(customers()), *ONE, "registry.name=gate")
    saved(customers(400, seed=1), "new.csv")
    saved(customers().sample(frac=1, random_state=0), "shuffled.csv")

    def promote(*overrides, status):
        output = cli("promote", "name=gate", "input=new.csv", *overrides, status=status)
        return output, client.get_registered_model("gate").aliases.get("champion")

    cli("train", *table, "data.drop=[age]")
    assert promote("floors.accuracy=0.99", status=3)[1] is None
    assert promote("floors.accuracy=0.5", status=0)[1] == "1"
    cli("train", *table)
    output, champion = promote("input=shuffled.csv", status=1)
    assert ("was trained on" in output, champion) == (True, "1")
    output, champion = promote(status=0)
    assert ("95% interval +0." in output, champion) == (True, "2")
    output, champion = promote("version=1", status=3)
    assert ("worse than the champion's" in output, champion) == (True, "2")
    assert "Did you mean 'gate'" in promote("name=gates", status=1)[0]

    runs = client.search_runs([client.get_experiment_by_name("gate").experiment_id], order_by=["attributes.start_time"])
    assert [run.data.tags.get("decision") for run in runs] == [
        "not promoted",
        "promoted",
        None,
        "promoted",
        "not promoted",
    ]
    assert "Wrote 400 rows" in cli("predict", "model_uri=models:/gate@champion", "input=new.csv", "output=out.csv")
