# @package _global_
# A portfolio for any table, blended. Each list starts with its likeliest value, and a model is dropped after
# `search.patience` fits in a row that do not improve on its best.
defaults:
  - override /fill: [indicator]
  - override /scaler: [standard]
  - override /model: [logistic, gbt, logistic_hinge, extra_trees, random_forest]

features:
  many_levels: true

split:
  test: 0

search:
  metric: log_loss
  blend: true
  patience: 2

model:
  logistic:
    reg_param: [0.01, 0.001, 0.05, 0.0001]
  logistic_hinge:
    reg_param: [0.01, 0.001, 0.05, 0.0001]
  gbt:
    max_depth: [4, 7, 2]
    max_iter: 2000
    early_stopping: true
    step_size: 0.05
    subsampling_rate: 0.8
    feature_subset_strategy: 0.4
    min_instances_per_node: 2
    max_bins: 128
  random_forest:
    num_trees: 100
    max_depth: 20
    min_instances_per_node: 1
    impurity: entropy
    max_bins: 128
    rows_per_tree: 8000
  extra_trees:
    num_trees: 120
    max_depth: 24
    min_instances_per_node: [1, 5]
    feature_subset_strategy: 0.5
    rows_per_tree: 8000
