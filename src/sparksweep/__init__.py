"""Sweep fills, scalers and models on any table, and register a stock Spark PipelineModel in MLflow."""

from sparksweep.errors import UserError
from sparksweep.notebook import Sweep, sweep

__all__ = ["Sweep", "UserError", "sweep"]
