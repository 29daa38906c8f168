logistic:
  kind: logistic
  reg_param: [0.001, 0.01]
