"""What the checks that judge a pod's spec as it is written have in common."""
