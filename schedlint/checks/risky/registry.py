"""The checks whose outcome is `risky`."""

from __future__ import annotations

from schedlint.checks.context import AnyCheck
from schedlint.checks.risky import (
    missing_requests,
    node_name_bypass,
    suspicious_quantity,
    timed_eviction,
    tolerates_everything,
)

CHECKS: tuple[AnyCheck, ...] = (
    *missing_requests.CHECKS,
    *node_name_bypass.CHECKS,
    *suspicious_quantity.CHECKS,
    *timed_eviction.CHECKS,
    *tolerates_everything.CHECKS,
)
