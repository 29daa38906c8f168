"""Learn fills, levels, scales and rates from the training part of a fold."""
