defaults:
  - common
  - _self_
  - fill: [mean, median, indicator]
  - scaler: [minmax, standard]
  - model: [logistic, decision_tree, random_forest, gbt]
  - experiment: null

data:
  path: bundled:titanic.csv
  label: null   # Survived, for the bundled table
  columns: []
  drop: []
  keep: []
  id: null
  categorical: []
  positive: null

features:
  derive: {}
  codes: {}
  rates: {}
  many_levels: false

split:
  test: 0.2
  folds: 5
  seed: 0
  group: null

search:
  metric: accuracy
  seconds: null
  blend: false
  patience: null

engine: auto

report:
  models: false

registry:
  name: "{table}_{label}"

tracking:
  experiment: null
