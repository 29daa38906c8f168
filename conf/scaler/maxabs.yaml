maxabs:
  kind: maxabs
