"""How good a model is: baselines, calibration and metrics."""
