"""The node labels that Kubernetes defines."""

from __future__ import annotations

from schedlint.kube.labels import ARCH, HOSTNAME, INSTANCE_TYPE, OS, REGION, ZONE

MASTER, CONTROL_PLANE = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"
ON_EVERY_NODE = (HOSTNAME, OS, ARCH)
WELL_KNOWN = (*ON_EVERY_NODE, ZONE, REGION, INSTANCE_TYPE)
REPLACED_BY = {
    "beta.kubernetes.io/arch": ARCH,
    "beta.kubernetes.io/os": OS,
    "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    MASTER: CONTROL_PLANE,
}
