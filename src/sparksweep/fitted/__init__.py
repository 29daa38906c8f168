"""A fitted model as plain data, and its NumPy scorer.

This package is copied into every logged model, so it imports nothing else of sparksweep, and itself only relatively.
"""
