"""Takes a workload through its controller and admission, to the pods that the scheduler will see."""

from collections.abc import Iterator, Sequence

from schedlint.controlplane.admission import chain
from schedlint.controlplane.admission.state import ClusterState
from schedlint.controlplane.blind_spots import with_blind_spots
from schedlint.controlplane.controllers.volumes import VolumeController
from schedlint.controlplane.controllers.workloads import create_pods
from schedlint.controlplane.existing import RunningPods
from schedlint.controlplane.kubelet import admitted_requests, with_kubelet_refusals
from schedlint.controlplane.operated import OperatorBlindSpots
from schedlint.controlplane.pod_set import PodSet
from schedlint.controlplane.selectors import SelectorResolver, keys_taken_from_pod
from schedlint.diagnostics.issue import Issue, has_error
from schedlint.effort import MOST_DISTINCT_REPLICAS
from schedlint.kube.governance import Autoscaler
from schedlint.kube.labels import PER_POD_KEYS, REVISION_KEYS
from schedlint.kube.objects import CustomResource, Objects
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.workloads import Workload, pod_labels
from schedlint.scheduler.pod import DEFAULT_PROFILE, Pod


class PodFactory:
    def __init__(self, state: ClusterState, *, peak: bool = False) -> None:
        self._state, self._earlier = state, ClusterState(state.cluster, Objects.of(), state.nodes)
        self._selectors, self._volumes = SelectorResolver(state.objects), VolumeController(state)
        self._operators = OperatorBlindSpots(state.objects)
        self._autoscalers = {scaler.target: scaler for scaler in state.objects.all(Autoscaler)}
        self._peak = peak
        if peak:
            self._autoscalers = {target: scaler.at_maximum() for target, scaler in self._autoscalers.items()}
        self._successors: dict[ObjectRef, ObjectRef] = {}
        for workload in state.objects.all(Workload):
            if workload.scales_down:
                self._successors[workload.ref._replace(kind="Deployment", name=workload.scales_down)] = workload.ref
            if workload.claim_templates:
                self._volumes.declare_templates(workload, min(workload.replicas, MOST_DISTINCT_REPLICAS))

    def create(self, workload: Workload, *, from_manifests: bool, revision: int = 1) -> PodSet:
        """The inventory's workloads were admitted before the manifests came."""
        scaler, scalable = self._autoscalers.get(workload.ref), [workload]
        if scaler and workload.child and (owner := self._state.objects.get(CustomResource, workload.ref)):
            # An object's scale subresource sets one count, and its definition says which.
            scalable = [sibling for sibling in owner.workloads if sibling.replicas_path]
        is_scaled = scaler and [sibling.key for sibling in scalable] == [workload.key]
        pods = create_pods(workload, scaler if is_scaled else None, self._state.nodes, from_manifests=from_manifests)
        if scaler and len(scalable) > 1 and workload.replicas_path:
            pods = pods.noting(doubts=[f"{scaler.ref} sets one of its counts, and it is not known which"])
        if rollout := self._successors.get(workload.ref):
            pods = pods.noting(doubts=[f"{rollout} takes the place of {workload.ref}, and scales it down to 0"])

        pods = chain.admit(pods, self._state if from_manifests else self._earlier)
        created = 0 if pods.issues and has_error(pods.issues) else pods.desired
        pods = self._with_replicas(pods, created, revision)
        pods = with_blind_spots(self._operators.noted(pods), self._state, self._selectors)
        return with_kubelet_refusals(pods, self._state.nodes)

    def adopt(self, running: RunningPods) -> PodSet:
        """Pods that the inventory lists."""
        workload, count = running.workload, len(running.nodes)
        spec = chain.complete_running_pod(workload, self._earlier)
        pod = self._pod(workload, spec, dict(workload.pod_labels))
        if spec.volumes:
            pod.claims = tuple(self._volumes.resolve(workload, 0, running=True).claims)
        return PodSet(workload, False, spec, count, count, (pod,), bound_nodes=running.nodes)

    def added_at_peak(self, workload: Workload, running: int) -> Iterator[PodSet]:
        """The pods that an autoscaler adds to those of the inventory's workload that run."""
        if self._peak and workload.ref in self._autoscalers:
            pods = self.create(workload, from_manifests=False)
            if (added := pods.created - running) > 0:
                yield pods._replace(desired=added, created=added, pods=pods.pods[running:] or pods.pods[-1:])

    def adopt_unbound(self, pod: Workload, sibling: Workload) -> PodSet:
        """Listed pods that wait for a node, under the owner of a `sibling` that runs. A DaemonSet's stay apart."""
        pods = self.create(pod, from_manifests=False)
        if sibling.controller == "DaemonSet":
            return pods
        for replica in pods.pods:
            replica.key, replica.owner = sibling.key, sibling.ref
        return pods._replace(workload=pod._replace(ref=sibling.ref, controller=sibling.controller))

    def predecessors(self, earlier: Workload | None, running: Sequence[RunningPods]) -> list[PodSet]:
        """The pods that an update replaces. They take no part in the apply, so none counts as created."""
        found = list(map(self.adopt, running))
        if earlier and not found:
            found = [self.create(earlier, from_manifests=False, revision=0)]
        return [pods._replace(created=0) for pods in found]

    def _pod(self, workload: Workload, spec: PodSpec, labels: dict[str, str]) -> Pod:
        pod = Pod(workload.key, labels, spec, self._state.cluster.profiles.get(spec.scheduler_name, DEFAULT_PROFILE))
        pod.pinned = workload.controller == "DaemonSet"
        if spec.node_name:
            pod.requests = admitted_requests(pod, self._state.nodes)
        self._selectors.resolve(pod, workload)
        return pod

    def _with_replicas(self, pods: PodSet, created: int, revision: int) -> PodSet:
        """Give a pod of its own to each replica, and to the next revision, only where a rule can see a difference."""
        workload, spec = pods.workload, pods.spec
        taken = keys_taken_from_pod(spec)
        numbered = workload.controller == "StatefulSet" or workload.indexed
        by_label = numbered and any(key in taken or key in self._selectors.selected_keys for key in PER_POD_KEYS)
        if by_label or spec.volumes or workload.claim_templates:
            pods = self._told_apart(pods, revision, by_label=by_label)
        replicas, revised = pods.pods or (self._pod(workload, spec, pod_labels(workload, revision=revision)),), None
        if len(replicas) == 1 and taken.intersection(REVISION_KEYS):
            revised = self._pod(workload, spec, pod_labels(workload, revision=revision + 1))
            revised.claims = replicas[0].claims
        return pods._replace(created=created, pods=replicas, revised_pod=revised)

    def _told_apart(self, pods: PodSet, revision: int, *, by_label: bool) -> PodSet:
        workload, replicas = pods.workload, []
        most = max(pods.desired, pods.autoscaler.maximum if pods.autoscaler else 0)
        issues: dict[FieldPath, Issue] = {}
        doubts: list[str] = []
        for position in range(min(most + 1, MOST_DISTINCT_REPLICAS)):
            resolved = self._volumes.resolve(workload, position)
            replicas.append(self._pod(workload, pods.spec, pod_labels(workload, revision=revision, position=position)))
            replicas[-1].claims = tuple(resolved.claims)
            if position < max(1, pods.desired):
                issues |= {issue.at.path: issue for issue in resolved.issues if issue.at.path not in issues}
                doubts += resolved.doubts
            if pods.is_daemon or not (by_label or resolved.distinct):
                break
        else:
            if most >= MOST_DISTINCT_REPLICAS:
                doubts.append(f"only {MOST_DISTINCT_REPLICAS} replicas are told apart")
        storage = dict.fromkeys(ref for pod in replicas for claim in pod.claims for ref in claim.objects)
        return pods.noting(*issues.values(), doubts=dict.fromkeys(doubts), shaped_by=storage)._replace(
            pods=tuple(replicas)
        )
