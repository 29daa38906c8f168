"""A fitted model as stock Spark stages."""
