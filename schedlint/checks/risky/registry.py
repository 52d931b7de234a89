"""The checks whose outcome is `risky`."""

from __future__ import annotations

from schedlint.checks.context import AnyCheck
from schedlint.checks.risky import (
    missing_requests,
    needs_scale_up,
    node_name_bypass,
    not_checked,
    placement_drift,
    preempts_others,
    replicas_share_domain,
    suspicious_quantity,
    timed_eviction,
    tolerates_everything,
)

CHECKS: tuple[AnyCheck, ...] = (
    *missing_requests.CHECKS,
    *needs_scale_up.CHECKS,
    *node_name_bypass.CHECKS,
    *not_checked.CHECKS,
    *placement_drift.CHECKS,
    *preempts_others.CHECKS,
    *replicas_share_domain.CHECKS,
    *suspicious_quantity.CHECKS,
    *timed_eviction.CHECKS,
    *tolerates_everything.CHECKS,
)
