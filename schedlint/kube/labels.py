"""Well-known label keys."""

HOSTNAME = "kubernetes.io/hostname"
OS = "kubernetes.io/os"
ARCH = "kubernetes.io/arch"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
# The kubelet still sets these beside the new ones, whether or not an inventory lists them.
STILL_SET = {"beta.kubernetes.io/arch": ARCH, "beta.kubernetes.io/os": OS}
NAMESPACE_NAME = "kubernetes.io/metadata.name"

POD_TEMPLATE_HASH = "pod-template-hash"
CONTROLLER_REVISION_HASH = "controller-revision-hash"
POD_TEMPLATE_GENERATION = "pod-template-generation"
ROLLOUT_TEMPLATE_HASH = "rollouts-pod-template-hash"
REVISION_KEYS = (POD_TEMPLATE_HASH, CONTROLLER_REVISION_HASH, POD_TEMPLATE_GENERATION, ROLLOUT_TEMPLATE_HASH)

POD_NAME = "statefulset.kubernetes.io/pod-name"
POD_INDEX = "apps.kubernetes.io/pod-index"
JOB_COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
PER_POD_KEYS = (POD_NAME, POD_INDEX, JOB_COMPLETION_INDEX)
