"""A host port serves one pod on each node."""

from __future__ import annotations

from schedlint.kube.pods import HostPort
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.pod_index import Group
from schedlint.scheduler.state import State
from schedlint.scheduler.tallies import Tally

NAME = "NodePorts"
PORT_TAKEN = "node(s) didn't have free ports for the requested pod ports"


def _ports(pod: Pod) -> list[HostPort]:
    return [port._replace(position=0) for port in pod.ports]


def holders(port: HostPort, state: State) -> list[Group]:
    return [group for held, group in state.pods.sharing(_ports).items() if port.clashes(held)]


def constraints(pod: Pod, state: State) -> list[Constraint]:
    return [
        Constraint(NAME, PORT_TAKEN, 0, state.counts(Tally, group, None).above, port, group)
        for port in pod.ports
        for group in holders(port, state)
    ]
