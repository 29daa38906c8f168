constant:
  kind: constant
  value: 0
