"""Every check, in the order in which they run."""

from __future__ import annotations

from schedlint.checks import updates
from schedlint.checks.context import AnyCheck
from schedlint.checks.disruption import drains, drift, failover, placement, stalls
from schedlint.checks.ineffective import registry as ineffective
from schedlint.checks.pending import contradictions, failures, shared_claims
from schedlint.checks.rejected import admission, claim_sizes, namespaces, quotas
from schedlint.checks.risky import registry as risky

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
    *updates.CHECKS,
    *shared_claims.CHECKS,
    *placement.CHECKS,
    *drift.CHECKS,
    *ineffective.CHECKS,
    *risky.CHECKS,
)
