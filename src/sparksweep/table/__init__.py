"""Read a table, decide what each column is, and split the rows."""
