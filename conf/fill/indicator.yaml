indicator:
  kind: indicator
