standard:
  kind: standard
