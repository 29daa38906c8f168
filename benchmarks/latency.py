"""Time any Titanic model's pyfunc in a new process. Usage: latency.py MODEL_URI FILE"""

import sys
import time
from statistics import median

START = time.perf_counter()


def seconds(model, rows, times):
    each = []
    for _ in range(times):
        start = time.perf_counter()
        model.predict(rows)
        each.append(time.perf_counter() - start)
    return median(each)


def main(uri, path):
    import mlflow.pyfunc
    import pandas as pd

    model = mlflow.pyfunc.load_model(uri)
    schema = model.metadata.get_input_schema()
    columns = schema.input_names() if schema else ["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]
    one = pd.read_csv(path, usecols=columns, nrows=1000).dropna()[:1]
    model.predict(one)
    print(f"first {time.perf_counter() - START:.6f}")
    seconds(model, one, 30)
    print(f"warm {seconds(model, one, 200):.6f}")
    print(f"batch {seconds(model, pd.read_csv(path, usecols=columns).fillna({'Embarked': 'S'}), 5):.6f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
