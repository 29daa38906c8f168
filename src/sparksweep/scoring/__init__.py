"""Score a file with a trained model, block by block."""
