"""Explains a pod that its own rules, or other pods', keep from the nodes that suit it."""

from __future__ import annotations

from typing import cast

from schedlint.checks.finding import Location
from schedlint.checks.pending.node_causes import blocking_taints
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.checks.phrases import domain_noun, labels_text, listed, unmet_text
from schedlint.checks.sites import AFFINITY_TERMS, ANTI_AFFINITY_TERMS, NODE_PREFERENCES, spread_path
from schedlint.kube.pods import HostPort, containers_of
from schedlint.kube.selectors import Requirement
from schedlint.kube.words import counted
from schedlint.scheduler.plugins import node_affinity
from schedlint.scheduler.pod import Spread, Term


def anti_affinity(scene: Scene) -> Explanation:
    rule, term = "anti-affinity-exceeds-domains", cast("Term", scene.subject)
    noun, topology = domain_noun(term.key), scene.index.topology(term.key)
    if term not in scene.pod.anti_affinity:
        label = f"the anti-affinity of {scene.others_named or 'its old pods'} selects these labels"
        note = f"that rule keeps pods with {term.selector.labels} out of each {noun} where it runs: {scene.nodes()}"
        at = Location(scene.admitted.ref, scene.admitted.workload.labels_path, label)
        return Explanation(rule, at, (note,), ("narrow that selector, or change these labels",))
    path = (*ANTI_AFFINITY_TERMS, term.position)
    domains = [topology.values[each] for each in topology.domains(scene.candidates)]
    accept = f"{counted(len(domains), noun)} {'accepts' if len(domains) == 1 else 'accept'} this pod: {listed(domains)}"
    notes, fixes = [], [f"add {noun}s, or make the anti-affinity preferred"]
    if scene.others:
        notes.append(f"the selector {term.selector.labels} also matches {scene.others_named}")
        fixes.insert(0, "narrow the selector, if those pods were not meant")
        if term.selector.labels and not any(each.operator == "In" for each in term.selector.labels.requirements):
            notes.append("NotIn, DoesNotExist and an empty selector match pods that lack the label, too")
    if not term.selector.matches(scene.pod):
        label = f"a matching pod is in every {noun} that accepts this one: {listed(domains)}"
        return Explanation(rule, scene.at((*path, "labelSelector"), label), tuple(notes), tuple(fixes))
    per_replica = f"each replica needs a {noun} of its own"
    return Explanation(rule, scene.at((*path, "topologyKey"), accept), tuple(notes), tuple(fixes), per_replica)


def affinity(scene: Scene) -> Explanation:
    rule, terms, index = "pod-affinity-unsatisfiable", scene.pod.affinity, scene.index
    for term in terms:
        if not scene.candidates & index.topology(term.key).labelled:
            at = scene.at((*AFFINITY_TERMS, term.position, "topologyKey"), "no node that suits it has this label")
            return Explanation(
                rule, at, (unmet_text(index, Requirement(term.key, "Exists")),), ("use a key they have",)
            )
    noun, fixes = domain_noun(terms[0].key), ("make the affinity preferred, or correct what it selects",)
    if any(map(scene.exists, scene.diagnosis.parties)):
        leaders = scene.others_named or "its first replica"
        label = f"it must share a {noun} with {leaders}, and no node there can take it"
        return Explanation(rule, scene.at((*AFFINITY_TERMS, 0, "topologyKey"), label), _also_in_the_way(scene), fixes)
    pods = scene.world.pods
    lonely = next((term for term in terms if not any(map(scene.exists, pods.matching(term.selector).pods))), None)
    if lonely is None:
        note = "one and the same pod must match every required term"
        return Explanation(rule, scene.at(AFFINITY_TERMS, "no pod matches all of these terms"), (note,), fixes)
    notes = [
        f"{pod.owner} has {labels_text(pod.labels)}, but is in a namespace that the term does not look at"
        if scene.exists(pod)
        else f"{pod.owner} would match, but does not run such a pod"
        for pod in list(pods.matching(lonely.selector._replace(namespaces=None)).pods)[:1]
    ]
    wanted = lonely.selector.labels
    label = f"no known pod has {wanted}" if wanted else "without a labelSelector, the term matches no pod"
    return Explanation(rule, scene.at((*AFFINITY_TERMS, lonely.position, "labelSelector"), label), tuple(notes), fixes)


def _also_in_the_way(scene: Scene) -> tuple[str, ...]:
    open_to_it = scene.candidates
    for constraint, nodes in scene.diagnosis.obstacles:
        if constraint is scene.diagnosis.constraint:
            open_to_it &= ~nodes
    reasons = {each.reason: nodes & open_to_it for each, nodes in scene.diagnosis.obstacles if nodes & open_to_it}
    return tuple(f"{scene.nodes(nodes)}: {reason.removeprefix('node(s) ')}" for reason, nodes in reasons.items())


def ports(scene: Scene) -> Explanation:
    port = cast("HostPort", scene.subject)
    path = next(path for path, container in containers_of(scene.spec) if port in container.host_ports)
    field = "containerPort" if scene.spec.host_network else "hostPort"
    at = scene.at((*path, "ports", port.position, field), f"port {port} is taken on {scene.nodes()}")
    notes = ["under hostNetwork, each containerPort is a host port"] if scene.spec.host_network else []
    notes += [f"{scene.others_named} also holds it"] if scene.others else []
    fixes = ("expose the port through a Service, or add nodes",)
    return Explanation("host-port-conflict", at, tuple(notes), fixes, f"each replica needs port {port} of a node")


def missing_key(scene: Scene) -> Explanation:
    rule = cast("Spread", scene.subject)
    key = rule.rule.topology_key
    at = scene.at((*spread_path(rule), "topologyKey"), "no node that suits it has this label")
    fix = "label the nodes, use a key that they have, or set whenUnsatisfiable: ScheduleAnyway"
    return Explanation("spread-unsatisfiable", at, (unmet_text(scene.index, Requirement(key, "Exists")),), (fix,))


def spread(scene: Scene) -> Explanation:
    constraint, counts, index = cast("Spread", scene.subject), scene.diagnosis.counts, scene.index
    rule, field = constraint.rule, "maxSkew"
    noun, topology = domain_noun(rule.topology_key), index.topology(rule.topology_key)
    if not counts:
        at = scene.at((*spread_path(constraint), "minDomains"), "a DaemonSet's pod sees only its own node")
        return Explanation("spread-unsatisfiable", at, fixes=("remove minDomains",))
    notes = [f"matching pods in each {noun}: {listed(f'{name} {n}' for name, n in sorted(counts, key=lambda c: c[1]))}"]
    emptiest, least = min(counts, key=lambda pair: pair[1])
    label = f"no {noun} may hold over {least + rule.max_skew} while {emptiest} holds {least}"
    nodes = topology.by_value[emptiest]
    if len(counts) < rule.min_domains:
        field, label = "minDomains", f"with only {counted(len(counts), noun)}, each may hold {rule.max_skew}"
    elif nodes & scene.diagnosis.gone and not nodes & scene.candidates:
        notes.append(f"{emptiest} still counts as a {noun}, although it takes no pod")
    elif not nodes & scene.candidates and blocking_taints(scene.spec, index, nodes) and not rule.honor_taints:
        notes.append(f"{emptiest} counts although it is tainted, since nodeTaintsPolicy is Ignore by default")
    if constraint.position is None:
        notes.append("the pod has no spread constraint, so the scheduler's defaultConstraints apply")
    if scene.others:
        notes.append(f"the selector also counts {scene.others_named}")
    return Explanation(
        "spread-unsatisfiable",
        scene.at((*spread_path(constraint), field), label),
        (*notes, *_also_in_the_way(scene)),
        (f"make room in every {noun}, raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway",),
        f"the replicas must spread evenly over {counted(len(counts), noun)}",
    )


def scoring(scene: Scene) -> Explanation:
    position = node_affinity.unparsable_preference(scene.spec)
    if position is None:
        label = "it waits for an earlier pod, or there are more replicas than a cluster may hold"
        return Explanation("unschedulable", Location(scene.admitted.ref, scene.admitted.workload.replicas_path, label))
    at = scene.at((*NODE_PREFERENCES, position), "Gt and Lt need an integer")
    note = "the API server accepts this term, but scoring fails on it whenever two nodes are feasible"
    return Explanation("unschedulable", at, (note,), ("give it an integer value",))


def mixed(scene: Scene) -> Explanation:
    reasons = {each.reason: nodes for each, nodes in scene.diagnosis.obstacles}
    notes = tuple(f"{scene.nodes(nodes)}: {reason.removeprefix('node(s) ')}" for reason, nodes in reasons.items())
    label = "no single rule stops it, but together they leave no node"
    return Explanation("unschedulable", scene.at((), label), notes, ("relax one of them, or add nodes",))
