"""The checks whose outcome is `ineffective`."""

from __future__ import annotations

from schedlint.checks.context import AnyCheck
from schedlint.checks.ineffective import (
    affinity_selector_mismatch,
    budget_selector_mismatch,
    daemon_set_matches_no_node,
    deprecated_node_label,
    notin_excludes_nothing,
    notin_matches_unlabeled,
    notin_terms_cancel,
    preference_matches_nothing,
    rollout_skews_spread,
    selector_too_broad,
    spread_selector_mismatch,
    terms_are_alternatives,
    toleration_mismatch,
    unknown_topology_key,
)

CHECKS: tuple[AnyCheck, ...] = (
    *affinity_selector_mismatch.CHECKS,
    *budget_selector_mismatch.CHECKS,
    *daemon_set_matches_no_node.CHECKS,
    *deprecated_node_label.CHECKS,
    *notin_excludes_nothing.CHECKS,
    *notin_matches_unlabeled.CHECKS,
    *notin_terms_cancel.CHECKS,
    *preference_matches_nothing.CHECKS,
    *rollout_skews_spread.CHECKS,
    *selector_too_broad.CHECKS,
    *spread_selector_mismatch.CHECKS,
    *terms_are_alternatives.CHECKS,
    *toleration_mismatch.CHECKS,
    *unknown_topology_key.CHECKS,
)
