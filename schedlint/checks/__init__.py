"""From the results of the simulation to findings."""
