extra_trees:
  kind: extra_trees
  num_trees: [100]
  max_depth: [16]
  min_instances_per_node: 2
