"""The checks for objects and pods that the cluster refuses."""
