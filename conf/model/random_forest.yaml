random_forest:
  kind: random_forest
  num_trees: [20, 50]
  max_depth: [5, 8]
