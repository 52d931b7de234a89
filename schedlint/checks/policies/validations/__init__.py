"""A policy's `validations`: expressions in CEL, as in a ValidatingAdmissionPolicy. `workloads.py` is the way in."""
