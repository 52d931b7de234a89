"""Every check, in the order in which they run."""

from __future__ import annotations

from schedlint.checks.context import AnyCheck
from schedlint.checks.disruption import drains, failover, stalls
from schedlint.checks.ineffective import registry as ineffective
from schedlint.checks.pending import contradictions, failures, shared_claims
from schedlint.checks.rejected import admission, claim_sizes, immutable_fields, namespaces, quotas, second_default
from schedlint.checks.risky import registry as risky

# These are run again on each candidate fix.
SIMULATED: tuple[AnyCheck, ...] = (
    *admission.CHECKS,
    *claim_sizes.CHECKS,
    *namespaces.CHECKS,
    *quotas.CHECKS,
    *contradictions.CHECKS,
    *failures.CHECKS,
    *stalls.CHECKS,
    *drains.CHECKS,
    *failover.CHECKS,
)
CHECKS: tuple[AnyCheck, ...] = (
    *SIMULATED,
    *immutable_fields.CHECKS,
    *second_default.CHECKS,
    *shared_claims.CHECKS,
    *ineffective.CHECKS,
    *risky.CHECKS,
)
