# What every command that reads a table shares. null means "find it from the file".
data:
  header: null
  separator: null
  encoding: null
  decimal: null   # "." or ","
  dates: null     # dmy or mdy
  missing: null   # the words that mean a gap

spark:
  master: local[*]
  conf: {}
  scratch: null
