"""Changes that might clear a finding. The engine tries each before it is offered."""
