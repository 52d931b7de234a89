"""Build the `kube` values from documents of any shape, with the API server's defaults."""
