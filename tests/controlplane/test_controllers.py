"""How many pods each controller makes, and which of them are meant to finish or to wait."""

import pytest

from tests.builders import ZONE, apart, cluster, job, joined, node, pool, recreated, workload
from tests.support import blamed, expect, expect_fit, verdict

ONE_NODE = cluster(pool(1))


@pytest.mark.parametrize("cron", [False, True])
class TestJobs:
    def test_a_pod_that_can_never_fit_is_an_error(self, project, cron):
        expect(project.lint(job(cpu=5, cron=cron), inventory=ONE_NODE), "request-exceeds-node", "error", "cpu: ^5")

    def test_pods_that_take_turns_are_no_error(self, project, cron):
        checked = project.lint(job(parallelism=3, cpu=3, cron=cron), inventory=ONE_NODE)
        (finding,) = checked.loud
        assert (finding["rule"], finding["severity"]) == ("insufficient-capacity", "warning")
        assert "2 of 3 pods" in finding["message"] and "until the first ones finish" in finding["message"]

    def test_they_count_in_no_other_proof(self, project, cron):
        checked = project.lint(joined(job(cpu=3, cron=cron), recreated(cpu=3)), inventory=ONE_NODE)
        assert [finding["severity"] for finding in checked.loud] == ["warning"]

    def test_a_suspended_one_is_idle(self, project, cron):
        assert project.lint(job(cpu=5, cron=cron, spec="suspend: true"), inventory=ONE_NODE).loud == []

    def test_a_pod_that_cannot_be_created_is_an_error(self, project, cron):
        inventory = cluster(pool(), fields="complete: [PriorityClass]")
        checked = project.lint(job(cron=cron, pod="priorityClassName: gone"), inventory=inventory)
        expect(checked, "missing-reference", "error", "priorityClassName: ^gone")


def test_cron_jobs_are_not_summed(project):
    checked = project.lint(joined(job("one", cpu=3, cron=True), job("two", cpu=3, cron=True)), inventory=ONE_NODE)
    expect_fit(checked, 1, "two")


def test_a_job_starts_no_more_pods_than_its_completions(project):
    manifest = job(parallelism=9, cpu=2).replace("completions: 9", "completions: 2")
    expect_fit(project.lint(manifest, inventory=ONE_NODE), 2, "batch")


def test_a_helm_hook_finishes(project):
    hook = recreated("hook", cpu=3, annotations="helm.sh/hook: pre-install")
    checked = project.lint(joined(hook, recreated(cpu=3)), inventory=ONE_NODE)
    assert "error" not in [finding["severity"] for finding in checked.findings]


@pytest.mark.parametrize(
    "manifest",
    [
        workload(replicas=0, cpu=9),
        workload(cpu=9, spec="paused: true"),
        workload(cpu=9, pod="schedulingGates: [{name: example.com/hold}]"),
        workload(kind="DaemonSet", pod="nodeSelector: {gpu: present}"),
        workload(replicas=0, pod="priorityClassName: gone"),
    ],
)
def test_what_is_idle_on_purpose_gets_notes_at_most(project, manifest):
    checked = project.lint(manifest, inventory=cluster(pool(), fields="complete: [PriorityClass]"))
    assert (checked.loud, verdict(checked)[1]) == ([], 0)


def test_gated_pods_reserve_nothing(project):
    gated = recreated("gated", cpu=3, pod="schedulingGates: [{name: example.com/hold}]")
    checked = project.lint(joined(gated, recreated(cpu=3)), inventory=ONE_NODE)
    expect_fit(checked, 1)
    assert checked.row("Deployment/default/gated")["event"] == "Scheduling is blocked due to non-empty scheduling gates"


def test_a_daemon_set_skips_tainted_nodes_but_not_cordoned_or_pressed_ones(project):
    def tainted(name, key):
        return node(name, spec=f"{{taints: [{{key: {key}, effect: NoSchedule}}]}}")

    takers = node("a"), node("b", spec="{unschedulable: true}"), tainted("c", "node.kubernetes.io/memory-pressure")
    others = (
        tainted("d", "dedicated"),
        tainted("e", "node.kubernetes.io/not-ready"),
        tainted("f", "node.kubernetes.io/network-unavailable"),
    )
    expect_fit(project.lint(workload(kind="DaemonSet"), inventory=joined(*takers, *others)), 3)
    expect_fit(project.lint(workload(kind="DaemonSet", pod="hostNetwork: true"), inventory=joined(*takers, *others)), 4)


def test_a_daemon_set_leaves_a_pending_pod_on_a_small_node(project):
    checked = project.lint(workload(kind="DaemonSet", cpu=2), inventory=cluster(pool(2), pool(1, name="tiny", cpu=1)))
    expect(checked, "request-exceeds-node", "error", "cpu: ^2", "1 of 3 pods", "tiny-1")


def test_a_daemon_set_competes_for_room(project):
    checked = project.lint(
        joined(workload("agent", kind="DaemonSet", cpu=1), workload(cpu="3500m")), inventory=cluster(pool())
    )
    assert blamed(expect(checked, "insufficient-capacity", "error", "cpu: ^3500m")) == ["agent", "web"]


def test_a_stateful_set_stops_at_its_first_pending_pod(project):
    checked = project.lint(workload(replicas=5, kind="StatefulSet", pod=apart(key=ZONE)), inventory=cluster(pool(6)))
    expect(checked, "anti-affinity-exceeds-domains", "error", "replicas: ^5", "2 of 5")


def test_controllers_add_labels_that_others_can_select(project):
    follower = workload(
        pod=apart()
        .replace("podAntiAffinity", "podAffinity")
        .replace("app: web", "statefulset.kubernetes.io/pod-name: db-1")
    )
    inventory = cluster(pool(), fields="complete: [Pod]")
    expect_fit(project.lint(joined(workload("db", 2, kind="StatefulSet"), follower), inventory=inventory), 1)
    checked = project.lint(joined(workload("db", 1, kind="StatefulSet"), follower), inventory=inventory)
    expect(checked, "pod-affinity-unsatisfiable", "error", "^labelSelector", "and no known pod is")
