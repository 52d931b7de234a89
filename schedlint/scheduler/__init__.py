"""A model of kube-scheduler. A set of nodes is an int, with one bit for each node."""
