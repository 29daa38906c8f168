median:
  kind: median
