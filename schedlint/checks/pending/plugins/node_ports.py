"""NodePorts."""

from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    also_in_the_way,
    detail,
    explain_constraint,
    holders,
)
from schedlint.kube.pods import containers_of
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.plugins.node_ports import HostPortConstraint


@explain_constraint.register(HostPortConstraint)
def _ports(constraint: HostPortConstraint, attempt: FailedAttempt) -> Explanation:
    port = constraint.port
    path = next(path for path, container in containers_of(attempt.spec) if port in container.host_ports)
    field = "containerPort" if attempt.spec.host_network else "hostPort"
    at = attempt.at((*path, "ports", port.position, field), "only one pod on a node can have this port")
    notes = ["under hostNetwork, each containerPort is a host port"] if attempt.spec.host_network else []
    holder = attempt.others_named or "another of its pods"
    holder += " or by another of its pods" if attempt.others and attempt.pod in attempt.diagnosis.parties else ""
    return Explanation(
        "host-port-conflict",
        at,
        (*notes, *also_in_the_way(attempt)),
        ("expose the port through a Service, or add nodes",),
        f"each replica needs port {port} of a node",
        f"It needs port {port} of the node itself, and on {attempt.nodes(attempt.rejected)} that is taken by {holder}.",
    )


@detail.register(HostPortConstraint)
def _ports_detail(constraint: HostPortConstraint, cycle: Cycle, nodes: int) -> str:
    return f"needs port {constraint.port} of the node, which is taken by {holders(constraint, nodes, cycle)}"
