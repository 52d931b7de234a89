"""How a finding reads for a workload that the cluster already runs."""

from __future__ import annotations

from schedlint.checks.finding import Finding
from schedlint.kube.words import counted
from schedlint.simulation.admitted import Admitted


def for_update(finding: Finding, admitted: Admitted, message: str | None = None) -> Finding:
    """Where the old pods keep running, it is only the update, or the next replacement, that fails."""
    update = admitted.update
    if update is None or not update.stays_whole or finding.severity == "note":
        return finding
    is_now = update.changed and admitted.is_updated_in_place
    lead = "this update stalls" if is_now else "its pods cannot be updated or replaced"
    return finding._replace(
        message=f"{lead}: {message or finding.message}",
        severity=finding.severity if is_now else "warning",
        outcome="rollout-stalls",
        notes=(
            *finding.notes,
            f"by the inventory it has {counted(update.existing, 'pod')} already, which this does not stop",
        ),
    )
