"""eksctl's ClusterConfig."""

from schedlint.documents.typed_fields import Field
from schedlint.inventory.clouds.labels import MaybeLabels, pool_labels, region_of, windows_build
from schedlint.inventory.clouds.pools import add_made_to_order, add_managed_pool, cloud_node, types_named
from schedlint.inventory.draft import Draft
from schedlint.inventory.formats.karpenter import AUTO_MODE_POOLS, auto_mode_pool
from schedlint.inventory.providers import EKSCTL_POOL
from schedlint.kube.cloud.instance_type import AWS
from schedlint.kube.cloud.machine import EVICTION, KUBELET, SYSTEM, Machine
from schedlint.kube.cluster import parse_version
from schedlint.kube.labels import (
    INSTANCE_TYPE,
    REGION,
)
from schedlint.kube.quantity import MEMORY, MILLI, PODS
from schedlint.kube.taints import Taint

_DEFAULT_SIZE = 2
_DEFAULT_TYPE = "m5.large"
_GROUP_FIELDS = (
    *("name", "labels", "taints", "minSize", "maxSize", "desiredCapacity", "availabilityZones"),
    *("instanceType", "instanceTypes", "maxPodsPerNode"),
)
_KUBELET_FIELDS = {KUBELET: "kubeReserved", SYSTEM: "systemReserved"}


def read(root: Field, draft: Draft) -> None:
    root.refuse_misspellings(["nodeGroups", "managedNodeGroups", "availabilityZones"])
    draft.name = root["metadata"]["name"].text(draft.name)
    # The version may also be "auto" or "latest".
    draft.version = parse_version(root["metadata"]["version"].text()) or draft.version
    for key in ("nodeGroups", "managedNodeGroups"):
        for group in root[key]:
            _read_group(root, group, key == "managedNodeGroups", draft)
    if root["fargateProfiles"].value and not (root["nodeGroups"].value or root["managedNodeGroups"].value):
        add_made_to_order("Fargate", draft, root["fargateProfiles"])
    auto_mode = root["autoModeConfig"]
    if auto_mode["enabled"].value:
        for name in auto_mode["nodePools"].texts() if auto_mode["nodePools"] else AUTO_MODE_POOLS:
            draft.node_pools[name] = auto_mode_pool(name)


def _read_group(root: Field, group: Field, managed: bool, draft: Draft) -> None:
    group.refuse_misspellings(_GROUP_FIELDS)
    name = group["name"].name()
    draft.claim("pool", name, group["name"])
    draft.written_pools[name] = group
    machine, zones = _machine(group, managed), _zones(root, group)
    pattern = cloud_node(name, machine, _labels(root, group, managed, machine), _taints(group["taints"]), zones)
    pattern = pattern._replace(autoscaled=bool(root["karpenter"] or root["fargateProfiles"].value))
    desired, most = group["desiredCapacity"], group["maxSize"]
    running = desired.count(group["minSize"].count(min(_DEFAULT_SIZE, most.count(_DEFAULT_SIZE))))
    if group["minSize"].count() > running:
        raise desired.error("this is below minSize")
    add_managed_pool(pattern, running, most.count(running), zones, draft, most or desired or group["minSize"])


def _machine(group: Field, managed: bool) -> Machine:
    written = group["instanceTypes"] or group["instancesDistribution"]["instanceTypes"] or group["instanceType"]
    types = types_named(_instance_types(group), AWS, written)
    kubelet, windows = group["kubeletExtraConfig"], group["amiFamily"].text().startswith("Windows")
    most_pods = group["maxPodsPerNode"].count(kubelet["maxPods"].count())
    kept = [(part, kubelet[key].resources()) for part, key in _KUBELET_FIELDS.items()]
    if (threshold := kubelet["evictionHard"]["memory.available"]) and not threshold.text().endswith("%"):
        kept.append((EVICTION, {MEMORY: threshold.quantity()}))
    # Only a managed group caps the limit.
    uncapped = 0 if managed or windows else min((one.interface_pods for one in types), default=0)
    return Machine(AWS, types, {PODS: most_pods * MILLI} if most_pods else {}, windows, uncapped, tuple(kept))


def _labels(root: Field, group: Field, managed: bool, machine: Machine) -> MaybeLabels:
    labels: MaybeLabels = {
        "alpha.eksctl.io/cluster-name": root["metadata"]["name"].text() or None,
        "alpha.eksctl.io/instance-id": None,
        "node-lifecycle": None,
        EKSCTL_POOL: group["name"].text(),
    }
    if region := root["metadata"]["region"].text():
        labels[REGION] = region
    if len(names := _instance_types(group)) == 1:
        labels[INSTANCE_TYPE] = names[0]
    if managed:
        labels |= pool_labels(AWS, group["name"].text(), bool(group["spot"].value))
    if machine.windows:
        labels |= windows_build(group["amiFamily"].text())
    return labels | group["labels"].labels()


def _instance_types(group: Field) -> tuple[str, ...]:
    """Empty where a selector or a launch template decides."""
    if listed := group["instanceTypes"].texts() or group["instancesDistribution"]["instanceTypes"].texts():
        return listed
    is_open = not group["instanceType"] and (group["instanceSelector"].value or group["launchTemplate"])
    return () if is_open else (group["instanceType"].text(_DEFAULT_TYPE),)


def _zones(root: Field, group: Field) -> tuple[str, ...]:
    """Empty where eksctl picks the zones, or where only AWS knows those of the subnets."""
    if own := group["availabilityZones"].texts():
        return own
    subnets = root["vpc"]["subnets"]["private" if group["privateNetworking"].value else "public"]
    names = group["subnets"].texts() or tuple(subnets.mapping())
    if not names:
        return root["availabilityZones"].texts()
    zones = [subnets[name]["az"].text(name) for name in names]
    are_zones = all(region_of(zone, AWS) for zone in zones)
    return tuple(dict.fromkeys(zones)) if are_zones else ()


def _taints(field: Field) -> tuple[Taint, ...]:
    if not isinstance(field.value, dict):
        return field.taints()
    # The older form maps each key to "value:Effect", or to the effect alone.
    return tuple(
        entry.taint(f"{key}={'' if ':' in entry.text() else ':'}{entry.text()}") for key, entry in field.entries()
    )
