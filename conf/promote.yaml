defaults: [common, _self_]

name: ???
input: ???
version: null
metric: accuracy
floors: {}     # such as {accuracy: 0.8}; for log_loss, the most allowed
engine: auto
