"""The `running` field of the declared form: pods, from their controller and their nodes."""

from schedlint.diagnostics.spelling import likely_meant
from schedlint.diagnostics.words import quoted
from schedlint.documents.typed_fields import Field
from schedlint.inventory.draft import Draft
from schedlint.kube.labels import POD_NAME
from schedlint.kube.pods import Volume
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload, pod_labels, revision_key

MAX_RUNNING_PODS = 1_000_000
REVISION = "running"  # in place of a revision's hash, which changes with each release


def add_running_pods(draft: Draft) -> None:
    pools: dict[str, list[str]] = {}
    for node in draft.nodes.values():
        if not node.standby:
            pools.setdefault(node.pool, []).append(node.name)
    _refuse_too_many(draft.running, pools)
    for entry in draft.running:
        owner = _owner(entry["workload"], draft)
        draft.claim("the placement of", owner.ref.id, entry["workload"])
        for node_name in entry["nodes"]:
            if node_name.text() not in draft.nodes or draft.nodes[node_name.text()].standby:
                raise _unknown(node_name, "running node", [name for names in pools.values() for name in names])
        nodes = list(entry["nodes"].texts())
        for pool in entry["pools"]:
            if pool.value not in pools and ("pool", pool.value) not in draft.origins:
                raise _unknown(pool, "pool", list(pools))
            nodes += pools.get(pool.value, ())
        for index, name in enumerate(nodes):
            pod = _pod(owner, index, name)
            draft.objects[pod.ref] = pod


def _refuse_too_many(entries: list[Field], pools: dict[str, list[str]]) -> None:
    total = 0
    for entry in entries:
        total += len(entry["nodes"].value or ()) + sum(len(pools.get(pool.value, ())) for pool in entry["pools"])
        if total > MAX_RUNNING_PODS:
            raise entry.error(f"this makes {total:,} running pods; the limit is {MAX_RUNNING_PODS:,}")


def _owner(field: Field, draft: Draft) -> Workload:
    owner = draft.objects.get(ObjectRef(*field.text().split("/")))
    if isinstance(owner, Workload) and owner.controller != "Pod":
        return owner
    known = [
        ref.id for ref, value in draft.objects.items() if isinstance(value, Workload) and value.controller != "Pod"
    ]
    raise _unknown(field, "controller", known)


def _unknown(field: Field, what: str, known: list[str]) -> Exception:
    match = likely_meant(field.value, known)
    return field.error(
        f"the inventory has no {what} {quoted(field.value)}" + (f"; did you mean {quoted(match)}?" if match else "")
    )


def _pod(owner: Workload, index: int, node: str) -> Workload:
    kind, namespace, name = owner.ref
    spec = owner.spec._replace(node_name=node)
    labels = pod_labels(owner, position=index)
    if key := revision_key(owner):
        labels[key] = REVISION
    if owner.controller == "StatefulSet":
        name = labels[POD_NAME]
        claims = {claim: Volume(claim, 0, claim_name=f"{claim}-{name}") for claim, _ in owner.claim_templates}
        spec = spec._replace(
            volumes=(*claims.values(), *(volume for volume in spec.volumes if volume.name not in claims))
        )
    else:
        name = f"{name}-{kind.lower()}-{index + 1}"
    return Workload(
        ObjectRef("Pod", namespace, name),
        "Pod",
        spec,
        pod_labels=labels,
        labels=labels,
        unknowns=owner.unknowns,
        owner=owner.ref,
        spec_path=("spec",),
        labels_path=("metadata", "labels"),
    )
