mode:
  kind: mode
