"""Configuration, targets, the run, suppression, baselines and fixes."""
