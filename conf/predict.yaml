defaults: [common, _self_]

model_uri: ???
input: ???
output: ???
format: full   # or kaggle
engine: auto   # or memory, spark
