robust:
  kind: robust
