"""Cross-validate the grid, and pick and refit the winner."""
