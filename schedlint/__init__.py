"""Find the pods that will be refused or stay Pending, before `kubectl apply`."""
