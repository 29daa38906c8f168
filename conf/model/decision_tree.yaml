decision_tree:
  kind: decision_tree
  max_depth: [3, 5]
