# @package _global_
# Kaggle's passengers, with the features that published write-ups found to matter.
defaults:
  - override /fill: [group_median]
  - override /scaler: [standard]
  - override /model: [logistic, gbt, random_forest]

data:
  path: bundled:titanic.csv
  label: Survived
  id: PassengerId
  columns: [Pclass, Age]

features:
  derive:
    title: >-
      CASE WHEN Name LIKE '%, Master.%' THEN 'Master' WHEN Sex = 'male' THEN 'Mr'
      WHEN Name LIKE '%, Miss.%' THEN 'Miss' ELSE 'Mrs' END
    family_size: SibSp + Parch + 1
    deck: coalesce(left(Cabin, 1), 'unknown')
  # Women and boys who travelled together mostly shared one fate. A null key is in no group.
  rates:
    family_rate: CASE WHEN title != 'Mr' THEN concat_ws(' ', split_part(Name, ',', 1), int(Pclass), Embarked) END
    ticket_rate: CASE WHEN title != 'Mr' THEN regexp_replace(Ticket, '.$', '') END  # neighbouring tickets too

fill:
  group_median:
    by: [title, Pclass]

split:
  test: 0

# Deeper trees do no better in repeated cross-validation, and would only win by luck.
model:
  logistic:
    reg_param: [0.001, 0.003]
  gbt:
    max_iter: [50, 100]
    max_depth: 2
  random_forest:
    num_trees: 100
    max_depth: 3
    feature_subset_strategy: 0.7
