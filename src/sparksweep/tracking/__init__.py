"""MLflow: runs, the model directory and the registry."""
