"""The node labels that Kubernetes and the large providers define."""

from __future__ import annotations

from schedlint.kube.labels import ARCH, HOSTNAME, INSTANCE_TYPE, OS, REGION, STILL_SET, ZONE

MASTER, CONTROL_PLANE = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"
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
    "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    MASTER: CONTROL_PLANE,
}
