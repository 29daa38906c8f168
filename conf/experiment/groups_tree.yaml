# @package _global_
# The decision tree and SGD tutorial, on 1,316 passengers by class, age and sex.
defaults:
  - override /fill: [mode]
  - override /scaler: [none]
  - override /model: [decision_tree, logistic_sgd]

data:
  path: bundled:titanic_groups.csv
  label: survived
  columns: [class, age, sex]

features:
  codes:
    class: [1st class, 2nd class, 3rd class]
    age: [child, adults]
    sex: [man, women]
    survived: ["no", "yes"]

split:
  test: 0.3
  seed: 0

model:
  decision_tree:
    max_depth: 5

report:
  models: true

engine: mllib
