gbt:
  kind: gbt
  max_iter: [20, 50]
  max_depth: [4]
