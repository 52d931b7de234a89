"""VolumeRestrictions, NodeVolumeLimits, VolumeBinding and VolumeZone."""

from collections.abc import Iterator, Sequence

from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    also_in_the_way,
    detail,
    explain_constraint,
    holders,
)
from schedlint.checks.pending.plugins.node_affinity import unmet_terms
from schedlint.checks.phrases import agreeing, nodes_called, place_named
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import counted, in_prose, listed, sentence, span
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.quantity import STORAGE, describe_quantity
from schedlint.kube.selectors import NodeSelectorTerm
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import ClaimConstraint
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.node_volume_limits import AttachLimitConstraint
from schedlint.scheduler.plugins.volume_binding import BoundVolumeConstraint
from schedlint.scheduler.plugins.volume_restrictions import DiskConstraint, ExclusiveClaimConstraint
from schedlint.scheduler.plugins.volume_zone import VolumeZoneConstraint
from schedlint.scheduler.pod import PodClaim

RULE = "volume-conflict"
_MOST_VOLUMES = 3


def _terms(size: int, modes: tuple[str, ...], storage_class: str | None) -> str:
    of_class = f'class "{storage_class}"' if storage_class else "no class"
    return f"{describe_quantity(STORAGE, size)}, {listed(modes)}, {of_class}"


def _places(claim: PodClaim, volume: PersistentVolume) -> Iterator[str]:
    for term in (volume.node_affinity or ())[:2]:
        yield f"claim {claim.ref.name} is bound to volume {volume.ref.name}, which needs a node with {term}"


def _without_volume(attempt: FailedAttempt, claim: PodClaim) -> tuple[str, list[str], str]:
    spec, named = claim.spec, claim.spec.volume_name
    storage_class = claim.storage_class.ref.name if claim.storage_class else spec.storage_class
    notes = [f"the claim wants {_terms(spec.storage, spec.access_modes, storage_class)}"]
    if spec.storage_class is None:
        notes.append("it names no class, " + ("so it gets the default" if storage_class else "and there is no default"))
    volumes = [
        volume for volume in attempt.plane.objects.all(PersistentVolume) if not named or volume.ref.name == named
    ]
    volumes.sort(key=lambda volume: (volume.claim != claim.ref, volume.storage_class != (storage_class or "")))
    if not claim.candidates:
        for volume in volumes[:_MOST_VOLUMES]:
            taken = f", and is reserved for {volume.claim.name}" if volume.claim else ""
            terms = _terms(volume.storage, volume.access_modes, volume.storage_class)
            notes.append(f"volume {volume.ref.name} has {terms}{taken}")
    if named:
        label = (
            f"claim {claim.ref.name} names volume {named}, which {'it cannot have' if volumes else 'does not exist'}"
        )
        return label, notes, "make the claim and that volume agree in class, size and access mode"
    label = f"no free volume suits claim {claim.ref.name}" + ("" if claim.fault else f" on {attempt.nodes()}")
    return label, notes, "add such a PersistentVolume, or use a class with a provisioner"


def _user(attempt: FailedAttempt) -> str:
    return attempt.others_named or "another of its pods"


@explain_constraint.register(DiskConstraint)
def _disk(constraint: DiskConstraint, attempt: FailedAttempt) -> Explanation:
    at = attempt.at(("volumes", constraint.volume.position), "this disk can be mounted once on each node")
    cause = (
        f"Only one pod on a node can mount its disk, and on {attempt.nodes(attempt.rejected)} {_user(attempt)} does."
    )
    return Explanation(RULE, at, (), ("give each pod a volume of its own",), "each replica mounts it", cause)


@explain_constraint.register(ExclusiveClaimConstraint)
def _exclusive_claim(constraint: ExclusiveClaimConstraint, attempt: FailedAttempt) -> Explanation:
    at = Location(attempt.pod_set.ref, constraint.claim.path, "this claim is ReadWriteOncePod")
    cause = f"Only one pod at a time can use claim {constraint.claim.ref.name}, and {_user(attempt)} does."
    return Explanation(RULE, at, (), ("give each pod a claim of its own",), "every replica needs the one claim", cause)


def _needed_place(terms: Sequence[NodeSelectorTerm], nodes: int, index: NodeIndex) -> tuple[str, str] | None:
    """Such as ("in zone c", "in a and b"), where these terms turn the nodes down by the values of one label."""
    unmet = [rule for term in terms for rule in term.expressions if nodes & ~index.meeting(rule)]
    if len({rule.key for rule in unmet}) != 1 or any(rule.operator != "In" for rule in unmet):
        return None
    key = unmet[0].key
    topology, wanted = index.topology(key), list(dict.fromkeys(value for rule in unmet for value in rule.values))
    theirs = [topology.values[domain] for domain in topology.domains(nodes) if topology.values[domain] not in wanted]
    return place_named(
        key, wanted
    ), "elsewhere" if key == HOSTNAME else f"in {in_prose(theirs)}" if theirs else f"without the label {key}"


def _reach(lead: str, terms: Sequence[NodeSelectorTerm], nodes: int, index: NodeIndex) -> str:
    """`lead` says what is bound to a place: "its disk is"."""
    if places := _needed_place(terms, nodes, index):
        return f"{lead} {places[0]}; {nodes_called(index, nodes)} {agreeing(nodes, 'is', 'are')} {places[1]}"
    return f"{lead} only for a node with {unmet_terms(terms, nodes, index)}"


def _terms_of(constraint: ClaimConstraint, volume: PersistentVolume) -> Sequence[NodeSelectorTerm]:
    """Where a volume can be reached from, by its labels or by its node affinity."""
    if not isinstance(constraint, VolumeZoneConstraint):
        return volume.node_affinity or ()
    return [NodeSelectorTerm((constraint.requirement,))]


@explain_constraint.register(ClaimConstraint)
def _claim(constraint: ClaimConstraint, attempt: FailedAttempt) -> Explanation:
    claim, notes, nodes = constraint.claim, list[str](), attempt.rejected
    if isinstance(constraint, AttachLimitConstraint):
        label, fix = "no node can attach this volume", "add nodes"
        cause = f"a node attaches only so many volumes, and {attempt.nodes(nodes)} can take no more of {claim.driver}"
    elif bound := claim.volume or attempt.diagnosis.bindings.get(claim.ref):
        label = f"claim {claim.ref.name} is bound to volume {bound.ref.name}"
        cause = _reach("its disk is", _terms_of(constraint, bound), nodes, attempt.index)
        fix = "add a node where its volumes are, or let the pod onto one that is there, or use other storage"
        others = (other for other in attempt.pod.claims if other is not claim)
        behind = [(other, other.volume or attempt.diagnosis.bindings.get(other.ref)) for other in others]
        notes = [text for other, its_volume in behind if its_volume for text in _places(other, its_volume)]
    elif claim.provisioned and claim.storage_class:
        label = f"{claim.storage_class.ref} makes volumes only within its allowedTopologies"
        cause = _reach("its disk can be made", claim.storage_class.allowed_topologies, nodes, attempt.index)
        fix = "let the pod run where the class makes volumes, or widen the class's allowedTopologies"
    else:
        label = "this claim gets no volume"
        cause, notes, fix = _without_volume(attempt, claim)
    at = Location(attempt.pod_set.ref, claim.path, label)
    return Explanation(RULE, at, (*notes, *also_in_the_way(attempt)), (fix,), cause=sentence(cause))


@detail.register(AttachLimitConstraint)
def _attach_limit_detail(constraint: AttachLimitConstraint, cycle: Cycle, nodes: int) -> str:
    driver = constraint.claim.driver
    limits = span(cycle.state.attach_limits[driver][node] for node in members(nodes))
    users = holders(constraint, nodes, cycle)
    return f"a node attaches at most {limits} volumes of {driver}" + (f"; some are used by {users}" if users else "")


@detail.register(ClaimConstraint)
def _binding_detail(constraint: ClaimConstraint, cycle: Cycle, nodes: int) -> str:
    claim, index = constraint.claim, cycle.state.nodes
    name = f"claim {claim.ref.name}"
    if claim.fault:
        return f"{name}: {claim.fault}"
    volume = claim.volume or cycle.state.bindings.get(claim.ref)
    if volume and isinstance(constraint, (BoundVolumeConstraint, VolumeZoneConstraint)):
        return _reach(f"the disk of {name} is", _terms_of(constraint, volume), nodes, index)
    if claim.provisioned and claim.storage_class and claim.storage_class.allowed_topologies:
        return _reach(f"the disk of {name} can be made", claim.storage_class.allowed_topologies, nodes, index)
    return f"{name} suits {counted(len(claim.candidates), 'volume')}, and none that is free can be reached from here"


@detail.register(DiskConstraint)
def _disk_detail(constraint: DiskConstraint, cycle: Cycle, nodes: int) -> str:
    return f"the disk of volume {constraint.volume.name} is used by {holders(constraint, nodes, cycle)}"


@detail.register(ExclusiveClaimConstraint)
def _exclusive_claim_detail(constraint: ExclusiveClaimConstraint, cycle: Cycle, _nodes: int) -> str:
    users = holders(constraint, cycle.state.nodes.all, cycle)
    return f"only one pod at a time can use claim {constraint.claim.ref.name}, and {users} does"
