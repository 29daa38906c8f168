mean:
  kind: mean
