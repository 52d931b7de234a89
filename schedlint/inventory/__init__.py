"""Each form of inventory, read into one cluster."""
