"""The yardstick: CrossValidator around a Pipeline, logged with mlflow.spark. Usage: stock.py forest|sweep FILE

It is given every easy advantage: cached rows, few shuffle partitions, parallel fits, and no requirement inference.
"""

import sys
from itertools import product

import mlflow
from pyspark.ml import Pipeline, classification, feature
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.tuning import CrossValidator
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "6g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
}


def grid(job):
    forest, boosting = classification.RandomForestClassifier, classification.GBTClassifier
    if job == "forest":
        return product(["mean"], [feature.MinMaxScaler], [forest(numTrees=n, seed=1) for n in range(5, 25, 5)])
    models = [
        *(forest(numTrees=trees, maxDepth=depth, seed=1) for trees, depth in product((20, 50, 100), (4, 8))),
        *(boosting(maxIter=rounds, maxDepth=4, seed=1) for rounds in (20, 50)),
        *(classification.LogisticRegression(regParam=penalty, standardization=False) for penalty in (0.01, 0.1)),
    ]
    return product(["mean", "median"], [feature.MinMaxScaler, feature.StandardScaler], models)


def stages(fill, scaler, model):
    filled, indexed = {"Age": "age_filled", "Fare": "fare_filled"}, {"Sex": "sex_index", "Embarked": "port_index"}
    assembled = ["Pclass", "SibSp", "Parch", *filled.values(), *indexed.values()]
    return [
        feature.Imputer(strategy=fill, inputCols=[*filled], outputCols=[*filled.values()]),
        feature.StringIndexer(inputCols=[*indexed], outputCols=[*indexed.values()], handleInvalid="keep"),
        feature.VectorAssembler(inputCols=assembled, outputCol="unscaled"),
        scaler(inputCol="unscaled", outputCol="features"),
        model,
    ]


def main(job, path):
    spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()
    table = spark.read.options(header=True, inferSchema=True, escape='"').csv(path)
    table = table.select("Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked", table.Survived.alias("label"))
    table.cache()
    empty, judge = Pipeline(stages=[]), MulticlassClassificationEvaluator(metricName="accuracy")
    options = [{empty.stages: stages(*choice)} for choice in grid(job)]
    search = CrossValidator(estimator=empty, estimatorParamMaps=options, evaluator=judge, numFolds=5, parallelism=3)
    with mlflow.start_run():
        searched = search.setSeed(1).fit(table)
        for accuracy in searched.avgMetrics:
            with mlflow.start_run(nested=True):
                mlflow.log_metric("cv_accuracy", accuracy)
        mlflow.log_metric("train_accuracy", judge.evaluate(searched.bestModel.transform(table)))
        logged = mlflow.spark.log_model(searched.bestModel, "model", pip_requirements=["pyspark"])
    print(f"cv_accuracy {max(searched.avgMetrics):.4f}\nModel: {logged.model_uri}")


if __name__ == "__main__":
    main(*sys.argv[1:])
