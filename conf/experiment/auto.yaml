# @package _global_
# A portfolio for any table, blended. Each list runs from the most flexible model to the least, and a model is dropped
# as soon as a fit does not improve on its best.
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
  patience: 1

model:
  logistic:
    reg_param: [0.001, 0.005, 0.02, 0.1]
  logistic_hinge:
    reg_param: [0.0001, 0.001, 0.01, 0.05]
  gbt:
    max_depth: [7, 4, 2]
    max_iter: 400
    early_stopping: true
    step_size: auto
    subsampling_rate: 0.8
    feature_subset_strategy: 0.4
    min_instances_per_node: 2
    max_bins: 128
  extra_trees:
    num_trees: 100
    max_depth: 24
    min_instances_per_node: [1, 5]
    feature_subset_strategy: 0.5
    rows_per_tree: 7000
  random_forest:
    num_trees: 100
    max_depth: 20
    impurity: entropy
    max_bins: 128
    rows_per_tree: 3000
