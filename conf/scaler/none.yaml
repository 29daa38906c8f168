none:
  kind: none
