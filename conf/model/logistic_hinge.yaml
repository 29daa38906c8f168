logistic_hinge:
  kind: logistic_hinge
  reg_param: [0.001, 0.01]
