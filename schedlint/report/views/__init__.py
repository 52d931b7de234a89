"""The formats of `explain` and `simulate`."""
