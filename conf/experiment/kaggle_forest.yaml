# @package _global_
# The random forest tutorial, on Kaggle's 891 passengers.
defaults:
  - override /fill: [mean]
  - override /scaler: [minmax]
  - override /model: [random_forest]

data:
  path: bundled:titanic.csv
  label: Survived
  id: PassengerId
  columns: [Pclass, Sex, Age, SibSp, Parch, Fare, Embarked]

features:
  codes:
    Sex: [female, male]
    Embarked: [S, C, Q]

split:
  test: 0

model:
  random_forest:
    num_trees: [5, 10, 15, 20]
    max_depth: 5

engine: mllib
