# The public tables of docs/accuracy.md, for a folder without a list of its own. `reference` is AutoGluon's log loss.
telco_churn.csv: {label: Churn, reference: 0.4249}
bank_additional.csv: {label: "y", reference: 0.1922}
german_credit.csv: {label: default, reference: 0.5555}
winequality_red.csv: {label: quality, reference: 0.7618}
mammography.csv: {label: _c6, overrides: [data.header=false], reference: 0.0484}
hotel_bookings.csv:
  label: is_canceled
  overrides: ["data.drop=[reservation_status,reservation_status_date]"]
  reference: 0.4080
