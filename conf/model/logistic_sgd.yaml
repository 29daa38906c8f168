logistic_sgd:
  kind: logistic_sgd
  max_iter: [100]
  reg_param: [0.01]
