"""Documents to Kubernetes values, as the API server would: schema, validation and defaults."""
