"""The builder of each kind that the model reads and that makes no pods."""

from __future__ import annotations

from collections.abc import Callable

from schedlint.api.fields import Data
from schedlint.api.values import governance, storage
from schedlint.kube.objects import KubeObject
from schedlint.kube.refs import ObjectRef

BUILDERS: dict[tuple[str, str], Callable[[ObjectRef, Data], KubeObject]] = {
    ("", "Node"): governance.node,
    ("", "Namespace"): governance.namespace,
    ("", "Service"): governance.service,
    ("", "LimitRange"): governance.limit_range,
    ("", "ResourceQuota"): governance.resource_quota,
    ("", "PersistentVolumeClaim"): storage.claim,
    ("", "PersistentVolume"): storage.persistent_volume,
    ("autoscaling", "HorizontalPodAutoscaler"): governance.horizontal_autoscaler,
    ("keda.sh", "ScaledObject"): governance.scaled_object,
    ("node.k8s.io", "RuntimeClass"): governance.runtime_class,
    ("policy", "PodDisruptionBudget"): governance.disruption_budget,
    ("scheduling.k8s.io", "PriorityClass"): governance.priority_class,
    ("storage.k8s.io", "CSINode"): storage.csi_node,
    ("storage.k8s.io", "StorageClass"): storage.storage_class,
}
