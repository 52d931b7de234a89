"""What a recorded run shows to have failed."""

from __future__ import annotations

from conformance.documents import Json


def is_whole(row: Json) -> bool:
    """Whether every replica runs, and is of the newest revision."""
    counts = [row[key] for key in ("running", "updated") if key in row]
    return bool(min(counts) >= row["desired"] and not row["pending"])


def short(workloads: Json, names: set[str]) -> set[str]:
    return {name for name, row in workloads.items() if name in names and row["running"] < row["desired"]}


def apply_failed(run: Json, names: set[str]) -> bool:
    return bool(run["apply_errors"] or short(run["workloads"], names))


def step_outcome(result: Json, names: set[str]) -> str | None:
    """The outcome, as reports name it, of a step that failed."""
    step, workloads = result["step"], result["workloads"]
    if "restart" in step:
        row = workloads[step["restart"]]
        return None if is_whole(row) and row["running"] == row["desired"] else "rollout-stalls"
    if "scale" in step:
        return "scale-stalls" if short(workloads, {step["scale"]}) else None
    if result.get("blocked"):
        return "drain-blocks"
    return "no-failover" if short(workloads, names) else None
