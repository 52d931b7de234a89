"""Takes a workload through its controller and admission, to the pods that the scheduler will see."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.cluster import Cluster
from schedlint.kube.governance import Autoscaler
from schedlint.kube.labels import PER_POD_KEYS, REVISION_KEYS
from schedlint.kube.objects import Objects
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import has_error
from schedlint.kube.workloads import Workload
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import DEFAULT_PROFILE, Pod
from schedlint.simulation import controllers
from schedlint.simulation.admission import Admission
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.blind_spots import doubts_about, unknowns_about
from schedlint.simulation.claims import Resolved, VolumeController
from schedlint.simulation.running import Running
from schedlint.simulation.schedulers import find_scheduler
from schedlint.simulation.selection import Selection, keys_taken_from_pod

MOST_DISTINCT_REPLICAS = 500


class PodFactory:
    def __init__(self, cluster: Cluster, manifests: Objects, index: NodeIndex) -> None:
        self._cluster, self._index = cluster, index
        self.admission = Admission(cluster, manifests)
        self._earlier_admission = Admission(cluster, Objects.of())
        objects = self.admission.objects
        self._selection = Selection(objects)
        self._volumes = VolumeController(cluster, objects)
        self._autoscalers = {each.target: each for each in objects.all(Autoscaler)}
        for workload in objects.all(Workload):
            if workload.claim_templates:
                self._volumes.declare_templates(workload, min(workload.replicas, MOST_DISTINCT_REPLICAS))

    def admit(self, workload: Workload, *, own: bool) -> Admitted:
        verdict = (self.admission if own else self._earlier_admission).admit(workload, controllers.pod_spec(workload))
        spec = verdict.spec
        admitted = Admitted(workload, self._pod(workload, spec, controllers.pod_labels(workload)), own=own)
        admitted.problems, admitted.doubts = tuple(verdict.problems), tuple(verdict.doubts)
        admitted.defaults, admitted.priority_unknown = tuple(verdict.defaults), verdict.priority_unknown
        if admitted.is_daemon:
            admitted.daemon_nodes = controllers.daemon_nodes(workload, self._index)
            admitted.desired = (admitted.daemon_nodes & ~self._index.standby).bit_count()
        else:
            admitted.autoscaler = self._autoscalers.get(workload.ref)
            admitted.desired = controllers.wanted_replicas(workload, admitted.autoscaler)
        admitted.created = 0 if has_error(verdict.problems) else admitted.desired
        self._tell_replicas_apart(admitted)
        find_scheduler(admitted, self._cluster)
        admitted.unknowns += tuple(unknowns_about(admitted, self._index))
        admitted.doubts += tuple(doubts_about(spec, self._cluster, self._index, self._selection))
        if verdict.defaults and not own:
            admitted.doubts += (f"the pods of {workload.ref} may be older than the defaults that admission adds now",)
        return admitted

    def adopt(self, running: Running) -> Admitted:
        """Pods that the inventory lists."""
        workload = running.workload
        spec = self._earlier_admission.complete_running_pod(workload)
        pod = self._pod(workload, spec, dict(workload.pod_labels))
        if spec.volumes:
            pod.claims = tuple(self._volumes.resolve(workload, 0, running=True).claims)
        admitted = Admitted(workload, pod, own=False)
        admitted.desired = admitted.created = len(running.nodes)
        admitted.seats, admitted.unknowns = running.nodes, ()
        return admitted

    def predecessors(self, earlier: Workload | None, running: Sequence[Running]) -> list[Admitted]:
        """The pods that an update replaces. They take no part in the apply, so none counts as created."""
        found = [self.adopt(each) for each in running] or ([self.admit(earlier, own=False)] if earlier else [])
        for admitted in found:
            admitted.created = 0
        return found

    def _pod(self, workload: Workload, spec: PodSpec, labels: dict[str, str]) -> Pod:
        pod = Pod(workload.ref, labels, spec, self._cluster.profiles.get(spec.scheduler_name, DEFAULT_PROFILE))
        pod.pinned = workload.controller == "DaemonSet"
        self._selection.resolve(pod, workload)
        return pod

    def _tell_replicas_apart(self, admitted: Admitted) -> None:
        """Give a pod of its own to each replica, and to the next revision, only where a rule can see a difference."""
        workload, spec = admitted.workload, admitted.pod.spec
        taken = keys_taken_from_pod(spec)
        numbered = workload.controller == "StatefulSet" or workload.indexed
        by_label = numbered and any(key in taken or key in self._selection.selected_keys for key in PER_POD_KEYS)
        if by_label or spec.volumes or workload.claim_templates:
            most = max(admitted.desired, admitted.autoscaler.maximum if admitted.autoscaler else 0)
            pods = []
            for position in range(min(most + 1, MOST_DISTINCT_REPLICAS)):
                resolved = self._volumes.resolve(workload, position)
                pods.append(self._pod(workload, spec, controllers.pod_labels(workload, position=position)))
                pods[-1].claims = tuple(resolved.claims)
                if position < max(1, admitted.desired):
                    _note_claims(admitted, resolved)
                if admitted.is_daemon or not (by_label or resolved.distinct):
                    break
            else:
                if most >= MOST_DISTINCT_REPLICAS:
                    admitted.doubts += (f"only {MOST_DISTINCT_REPLICAS} replicas are told apart",)
            *ordinals, admitted.pod = pods
            admitted.ordinals, admitted.next_pod = tuple(ordinals), admitted.pod
        if taken.intersection(REVISION_KEYS) and not admitted.ordinals:
            admitted.next_pod = self._pod(workload, spec, controllers.pod_labels(workload, revision=2))
            admitted.next_pod.claims = admitted.pod.claims


def _note_claims(admitted: Admitted, resolved: Resolved) -> None:
    seen = {problem.path for problem in admitted.problems}
    admitted.problems += tuple(problem for problem in resolved.problems if problem.path not in seen)
    admitted.doubts = tuple(dict.fromkeys((*admitted.doubts, *resolved.doubts)))
