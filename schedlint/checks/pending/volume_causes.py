"""Explains a pod whose volumes keep it from the nodes that suit it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from schedlint.checks.finding import Location
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.checks.phrases import labels_text, listed
from schedlint.kube.pods import Volume
from schedlint.kube.quantity import STORAGE, describe_quantity
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.plugins import node_volume_limits, volume_restrictions, volume_zone
from schedlint.scheduler.pod import PodClaim

RULE = "volume-conflict"
_MOST_VOLUMES = 3


def _terms(size: int, modes: tuple[str, ...], storage_class: str | None) -> str:
    of_class = f'class "{storage_class}"' if storage_class else "no class"
    return f"{describe_quantity(STORAGE, size)}, {listed(modes)}, {of_class}"


def _places(claim: PodClaim, volume: PersistentVolume) -> Iterator[str]:
    for term in (volume.node_affinity or ())[:2]:
        yield f"claim {claim.ref.name} is bound to volume {volume.ref.name}, which needs a node with {term}"


def _without_volume(scene: Scene, claim: PodClaim) -> tuple[str, list[str], str]:
    spec, named = claim.spec, claim.spec.volume_name
    storage_class = claim.storage_class.ref.name if claim.storage_class else spec.storage_class
    notes = [f"the claim wants {_terms(spec.storage, spec.access_modes, storage_class)}"]
    if spec.storage_class is None:
        notes.append("it names no class, " + ("so it gets the default" if storage_class else "and there is no default"))
    volumes = [each for each in scene.world.objects.all(PersistentVolume) if not named or each.ref.name == named]
    volumes.sort(key=lambda each: (each.claim != claim.ref, each.storage_class != (storage_class or "")))
    for each in volumes[:_MOST_VOLUMES] if not claim.candidates else ():
        taken = f", and is reserved for {each.claim.name}" if each.claim else ""
        notes.append(f"volume {each.ref.name} has {_terms(each.storage, each.access_modes, each.storage_class)}{taken}")
    if named:
        label = (
            f"claim {claim.ref.name} names volume {named}, which {'it cannot have' if volumes else 'does not exist'}"
        )
        return label, notes, "make the claim and that volume agree in class, size and access mode"
    label = f"no free volume suits claim {claim.ref.name}" + ("" if claim.fault else f" on {scene.nodes()}")
    return label, notes, "add such a PersistentVolume, or use a class with a provisioner"


def volume(scene: Scene) -> Explanation:
    holders = [f"it is in use by {scene.others_named}"] if scene.others else []
    if isinstance(scene.subject, Volume):
        at = scene.at(("volumes", scene.subject.position), "this disk can be mounted once on each node")
        return Explanation(RULE, at, tuple(holders), ("give each pod a volume of its own",), "each replica mounts it")
    claim, constraint = cast("PodClaim", scene.subject), scene.diagnosis.constraint
    reason, per_replica, notes = constraint.reason if constraint else "", "", list[str]()
    if reason == volume_restrictions.CLAIM_TAKEN:
        label, fix = "a ReadWriteOncePod claim serves one pod at a time", "give each pod a claim of its own"
        per_replica, notes = "every replica needs the one claim", holders
    elif reason == node_volume_limits.TOO_MANY_VOLUMES:
        label, fix = f"{scene.nodes()} can attach no more volumes of {claim.driver}", "add nodes"
    elif bound := claim.volume or scene.diagnosis.bindings.get(claim.ref):
        label = f"its volume {bound.ref.name} is out of reach of {scene.nodes()}"
        fix = "let the pod run where its volumes are, or use storage that other nodes can reach"
        behind = [(each, each.volume or scene.diagnosis.bindings.get(each.ref)) for each in scene.pod.claims]
        notes = [text for each, its_volume in behind if its_volume for text in _places(each, its_volume)]
        notes += [f"the volume is labelled {labels_text(bound.labels)}"] if reason == volume_zone.WRONG_ZONE else []
    elif claim.provisioned and claim.storage_class:
        label, fix = f"{claim.storage_class.ref} makes no volume for {scene.nodes()}", "let the pod run in its topology"
        notes = [f"allowedTopologies: {term}" for term in claim.storage_class.allowed_topologies[:2]]
    else:
        label, notes, fix = _without_volume(scene, claim)
    return Explanation(RULE, Location(scene.admitted.ref, claim.path, label), tuple(notes), (fix,), per_replica)
