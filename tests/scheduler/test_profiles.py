"""A KubeSchedulerConfiguration in the inventory."""

from tests.builders import REQUIRED, apart, bare_pod, cluster, joined, pool, priority_class, recreated, workload
from tests.support import expect, expect_fit, verdict

TAINTED = pool(more="taints: ['db:NoSchedule']")


def configured(profile, *pools, objects=()):
    head = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration"
    return cluster(*pools, objects=[f"{head}\nprofiles: [{profile}]", *objects])


def arguments(plugin, text):
    return f"{{pluginConfig: [{{name: {plugin}, args: {text}}}]}}"


def is_packed(checked):
    return any("node workers-" in finding["message"] for finding in checked.of("replicas-share-domain"))


def test_a_profile_applies_to_the_pods_that_name_it(project):
    lax = "{schedulerName: lax, plugins: {multiPoint: {disabled: [{name: TaintToleration}]}}}"
    inventory = configured(f"{{schedulerName: default-scheduler}}, {lax}", TAINTED)
    expect_fit(project.lint(workload(pod="schedulerName: lax"), inventory=inventory), 1)
    expect(project.lint(workload(), inventory=inventory), "untolerated-taint", "error", "    ^spec:")


def test_a_disabled_filter_proves_nothing(project):
    inventory = configured("{plugins: {filter: {disabled: [{name: InterPodAffinity}]}}}", pool(2))
    expect_fit(project.lint(workload(replicas=3, pod=apart()), inventory=inventory), 3)


def test_a_disabled_resource_filter_proves_nothing_about_a_group(project):
    inventory = configured("{plugins: {filter: {disabled: [{name: NodeResourcesFit}]}}}", pool(1))
    expect_fit(project.lint(joined(workload(cpu=3), workload("other", cpu=3)), inventory=inventory), 1)


def test_an_ignored_resource_is_not_checked(project):
    manifest = workload(cpu=None, container="resources: {limits: {cpu: 1, memory: 1Gi, example.com/seat: 1}}")
    for text in ("{ignoredResources: [example.com/seat]}", "{ignoredResourceGroups: [example.com]}"):
        expect_fit(project.lint(manifest, inventory=configured(arguments("NodeResourcesFit", text), pool())), 1)


def test_added_affinity_narrows_the_nodes(project):
    terms = "{nodeSelectorTerms: [{matchExpressions: [{key: role, operator: In, values: [app]}]}]}"
    profile = arguments("NodeAffinity", f"{{addedAffinity: {{{REQUIRED}: {terms}}}}}")
    inventory = configured(profile, pool(2, more="labels: {role: app}"), pool(2, name="other"))
    checked = project.lint(workload(replicas=3, pod=apart()), inventory=inventory)
    expect(
        checked,
        "anti-affinity-exceeds-domains",
        "error",
        "replicas: ^3",
        "it can use 2 nodes",
        "scheduler-enforced node affinity",
        "addedAffinity",
    )


def test_most_allocated_packs_pods(project):
    strategy = "{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}"
    plugins = "plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 100}]}}"
    manifest = workload(replicas=2, cpu=1)
    assert is_packed(project.lint(manifest, inventory=configured(f"{{{plugins}, pluginConfig: [{strategy}]}}", pool())))
    assert not is_packed(project.lint(manifest, inventory=configured(f"{{{plugins}}}", pool())))


def test_hard_default_constraints_apply_to_pods_without_their_own(project):
    rule = "{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}"
    profile = arguments("PodTopologySpread", f"{{defaultingType: List, defaultConstraints: [{rule}]}}")
    inventory = configured(profile, pool(1, zones="a"), pool(1, name="db", zones="b", more="taints: ['db:NoSchedule']"))
    checked = project.lint(recreated(replicas=3), inventory=inventory)
    expect(checked, "spread-unsatisfiable", "error", "replicas: ^3", "2 of 3", "defaultConstraints")


def test_without_preemption_priority_frees_no_room(project):
    objects = priority_class("urgent", 100), bare_pod(cpu=3, pod="nodeName: workers-1")
    inventory = configured("{plugins: {postFilter: {disabled: [{name: '*'}]}}}", pool(1), objects=objects)
    checked = project.lint(recreated(cpu=2, pod="priorityClassName: urgent"), inventory=inventory)
    assert (checked.rules(), verdict(checked)) == (["insufficient-capacity"], ("pending", 0, 1))
    assert "preemption" not in checked.loud[0]["event"]


def test_an_out_of_tree_plugin_gives_unknown(project):
    inventory = configured("{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}}", pool())
    checked = project.lint(workload(cpu=9), inventory=inventory)
    expect(checked, "not-checked", "note", "    ^spec:", "Coscheduling")
    assert verdict(checked)[0] == "unknown"
