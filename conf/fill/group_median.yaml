group_median:
  kind: group_median
  by: []   # empty: for each column, the category that explains it best
