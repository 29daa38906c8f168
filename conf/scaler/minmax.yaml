minmax:
  kind: minmax
