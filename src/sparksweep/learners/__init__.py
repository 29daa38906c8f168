"""The model families, and how each is fitted in memory and on MLlib."""
