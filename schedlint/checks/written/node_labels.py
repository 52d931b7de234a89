"""The node labels that Kubernetes and the large providers define."""

from __future__ import annotations

from schedlint.kube.labels import (
    ARCH,
    CONTROL_PLANE,
    HOSTNAME,
    INSTANCE_TYPE,
    MASTER,
    OLD_INSTANCE_TYPE,
    OLD_REGION,
    OLD_ZONE,
    OS,
    REGION,
    STILL_SET,
    ZONE,
)

ON_EVERY_NODE = (HOSTNAME, OS, ARCH)
WELL_KNOWN = (*ON_EVERY_NODE, ZONE, REGION, INSTANCE_TYPE)
USUAL_VALUES = {
    OS: ("linux", "windows"),
    ARCH: ("amd64", "arm64"),
    "karpenter.sh/capacity-type": ("spot", "on-demand", "reserved"),
    "eks.amazonaws.com/capacityType": ("SPOT", "ON_DEMAND"),
    "eks.amazonaws.com/compute-type": ("fargate", "ec2", "auto", "hybrid"),
    "kubernetes.azure.com/scalesetpriority": ("spot",),
    "cloud.google.com/gke-spot": ("true",),
    "cloud.google.com/gke-preemptible": ("true",),
}
REPLACED_BY = {
    **STILL_SET,
    OLD_INSTANCE_TYPE: INSTANCE_TYPE,
    OLD_REGION: REGION,
    OLD_ZONE: ZONE,
    MASTER: CONTROL_PLANE,
}
