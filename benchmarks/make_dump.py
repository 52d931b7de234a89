"""Write a cluster dump for measurements: make_dump.py OUT.json|OUT.yaml --nodes N --pods P

It has the layout of `kubectl get nodes,deployments,daemonsets,pods -A --show-managed-fields -o json` or `-o yaml`.
Each node runs three DaemonSets; the other pods belong to Deployments of 20. The output is the same on every run.
"""

import argparse
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML

DAEMONS, REPLICAS = 3, 20
Data = dict[str, Any]


def owned_fields(value: Any) -> Data:
    """A value's fields, as managedFields names them."""
    if isinstance(value, dict):
        return {f"f:{key}": owned_fields(item) for key, item in value.items()}
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    keys = [(key, item) for item in items for key in ("name", "type") if key in item]
    return {f'k:{{"{key}":"{item[key]}"}}': {".": {}, **owned_fields(item)} for key, item in keys}


def stored(version: str, kind: str, metadata: Data, spec: Data, status: Data) -> Data:
    managers = [
        {"apiVersion": version, "fieldsType": "FieldsV1", "fieldsV1": owned_fields(fields), "manager": manager}
        | {"operation": "Update", "time": "@time@"}
        for manager, fields in (("kube-controller-manager", {"spec": spec}), ("kubelet", {"status": status}))
    ]
    metadata |= {
        "creationTimestamp": "@time@",
        "managedFields": managers,
        "resourceVersion": "@serial@",
        "uid": "@uid@",
    }
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec, "status": status}


def conditions(*types: str) -> list[Data]:
    return [{"lastProbeTime": None, "lastTransitionTime": "@time@", "status": "True", "type": name} for name in types]


def node() -> Data:
    sizes = {"cpu": "16", "ephemeral-storage": "95491281146", "memory": "63920084Ki", "pods": "110"}
    labels = {"kubernetes.io/hostname": "@node@", "kubernetes.io/os": "linux", "topology.kubernetes.io/zone": "@zone@"}
    images = [
        {"names": [f"example.com/app-{n}@sha256:{n:064x}", f"example.com/app-{n}:1.0"], "sizeBytes": 10**8 + n}
        for n in range(50)
    ]
    status = {"allocatable": sizes, "capacity": dict(sizes), "conditions": conditions("Ready"), "images": images}
    status["nodeInfo"] = {"architecture": "amd64", "kubeletVersion": "v1.34.1", "machineID": "@uid@"}
    return stored("v1", "Node", {"labels": labels, "name": "@node@"}, {"providerID": "example://@node@"}, status)


def pod_spec() -> Data:
    container = {
        "env": [{"name": f"SETTING_{n}", "value": f"https://@app@.example.com/{n}"} for n in range(4)],
        "image": "example.com/@app@:1.0",
        "imagePullPolicy": "IfNotPresent",
        "name": "main",
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "readinessProbe": {"failureThreshold": 3, "httpGet": {"path": "/ready", "port": "http"}, "periodSeconds": 10},
        "resources": {"limits": {"memory": "512Mi"}, "requests": {"cpu": "250m", "memory": "512Mi"}},
        "terminationMessagePath": "/dev/termination-log",
    }
    return {"containers": [container], "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "securityContext": {}}


def controller(kind: str) -> Data:
    template = {"metadata": {"labels": {"app": "@app@"}}, "spec": pod_spec()}
    spec: Data = {"selector": {"matchLabels": {"app": "@app@"}}, "template": template}
    spec |= {"replicas": REPLICAS} if kind == "Deployment" else {}
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(spec, separators=(",", ":")) + "\n"}
    metadata = {"annotations": applied, "name": "@app@", "namespace": "@team@"}
    return stored("apps/v1", kind, metadata, spec, {"conditions": conditions("Available"), "observedGeneration": 1})


def pod(owner_kind: str, owner: str) -> Data:
    spec, token = pod_spec(), "kube-api-access-@suffix@"
    mounts = [{"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": token, "readOnly": True}]
    spec["containers"][0]["volumeMounts"] = mounts
    sources = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "root-ca"}},
    ]
    spec |= {"nodeName": "@node@", "priority": 0, "schedulerName": "default-scheduler", "serviceAccountName": "default"}
    spec["volumes"] = [{"name": token, "projected": {"defaultMode": 420, "sources": sources}}]
    spec["tolerations"] = [
        {"effect": "NoExecute", "key": f"node.kubernetes.io/{key}", "operator": "Exists", "tolerationSeconds": 300}
        for key in ("not-ready", "unreachable")
    ]
    labels = {"app": "@app@", "pod-template-hash": "5d8f7c9b6"}
    if owner_kind == "DaemonSet":
        labels = {"app": "@app@", "controller-revision-hash": "5d8f7c9b6"}
        terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["@node@"]}]}]
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
        spec["affinity"] = {"nodeAffinity": required}
    running = {"containerID": "containerd://@uid@", "image": "example.com/@app@:1.0", "name": "main", "ready": True}
    status = {
        "conditions": conditions(
            "PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"
        ),
        "containerStatuses": [{**running, "restartCount": 0, "state": {"running": {"startedAt": "@time@"}}}],
        "phase": "Running",
        "podIP": "@ip@",
        "podIPs": [{"ip": "@ip@"}],
        "qosClass": "Burstable",
    }
    metadata: Data = {"generateName": f"{owner}-", "labels": labels, "name": f"{owner}-@suffix@", "namespace": "@team@"}
    metadata["ownerReferences"] = [{"apiVersion": "apps/v1", "controller": True, "kind": owner_kind, "name": owner}]
    return stored("v1", "Pod", metadata, spec, status)


def as_json(data: Data) -> str:
    return indent(json.dumps(data, indent=4, sort_keys=True), " " * 8)


def as_yaml(data: Data) -> str:
    def styled(dumper: Any, text: str) -> Any:
        style = "|" if "\n" in text else '"' if text in ("@time@", "@serial@", "True") or text.isdigit() else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", text.replace("@", "__"), style)

    writer, stream = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = False, 1000
    writer.representer.add_representer(str, styled)
    writer.dump([data], stream)
    return stream.getvalue().replace("__", "@")


def items(nodes: int, pods: int, spell: Callable[[Data], str]) -> Iterator[str]:
    """Each kind is spelt once, and its @names@ are filled in."""
    apps = [f"app-{n}" for n in range((pods - DAEMONS * nodes) // REPLICAS)]
    daemons, serial = [f"agent-{n}" for n in range(DAEMONS)], 0
    for data, names, copies in (
        (node(), [""], nodes),
        (controller("Deployment"), apps, 1),
        (controller("DaemonSet"), daemons, 1),
        (pod("DaemonSet", "@app@"), daemons, nodes),
        (pod("ReplicaSet", "@app@-5d8f7c9b6"), apps, REPLICAS),
    ):
        template = re.sub(r"@([a-z]+)@", r"%(\1)s", spell(data))
        for number, app in enumerate(names):
            for serial in range(serial + 1, serial + 1 + copies):  # noqa: B020
                yield template % {
                    "app": app,
                    "team": f"team-{number // 10}",
                    "node": f"node-{serial % nodes}",
                    "zone": f"eu-1{'abc'[serial % nodes % 3]}",
                    "serial": serial,
                    "suffix": f"{serial:05x}",
                    "uid": f"{serial:08x}-4c1d-4b6e-9f3a-7d2e5c8b1a90",
                    "ip": f"10.{serial >> 16}.{serial >> 8 & 255}.{serial & 255}",
                    "time": f"2025-01-{1 + serial % 28:02}T{serial % 24:02}:{serial % 59:02}:{serial % 53:02}Z",
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=150_000)
    args = parser.parse_args()
    is_json = args.out.suffix == ".json"
    with args.out.open("w", encoding="utf-8") as out:
        out.write('{\n    "apiVersion": "v1",\n    "items": [\n' if is_json else "apiVersion: v1\nitems:\n")
        for index, item in enumerate(items(args.nodes, args.pods, as_json if is_json else as_yaml)):
            out.write(f",\n{item}" if is_json and index else item)
        out.write('\n    ],\n    "kind": "List"\n}\n' if is_json else "kind: List\n")


if __name__ == "__main__":
    main()
