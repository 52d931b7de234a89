"""`schedlint plan`."""

import json
import random

import pytest

from tests.builders import (
    apart,
    autoscaler,
    claim_templates,
    cluster,
    joined,
    node,
    pool,
    recreated,
    running,
    spread,
    storage_class,
    unquoted,
    with_ignore,
    workload,
)
from tests.support import words_of

ZONE = "topology.kubernetes.io/zone"
TWELVE = recreated(replicas=12, cpu=1)
ON_AWS = "{name: workers, count: 2, instanceType: m5.large, zones: [eu-west-1a, eu-west-1b]}"


def run_plan(project, manifests, inventory, *arguments):
    project.write("app.yaml", manifests)
    project.write("cluster.yaml", inventory)
    return project.run("plan", "app.yaml", "-i", "cluster.yaml", *arguments)


def plan(project, manifests, inventory, *arguments, status=0):
    ran = run_plan(project, manifests, inventory, "--format=json", *arguments)
    assert ran.status == status, ran.stdout + ran.stderr
    return json.loads(ran.stdout)["pools"]


@pytest.mark.parametrize(
    ("manifests", "arguments", "needed", "set_by"),
    [
        (TWELVE, (), 3, "cpu"),
        (TWELVE, ("--survive=node",), 4, "cpu after losing node workers-1"),
        (TWELVE, ("--survive=zone",), 5, "cpu after losing zone a"),
        (TWELVE, ("--survive=zone", "--ignore=no-failover"), 3, "cpu"),
        (joined(TWELVE, autoscaler(12, 24)), ("--survive=zone", "--peak"), 9, "cpu after losing zone a"),
        (joined(TWELVE, autoscaler(12, 24)), (), 6, "cpu, with Deployment default/web at its maximum"),
        (workload(replicas=3, pod=apart()), (), 4, "the anti-affinity of Deployment default/web, and one to roll"),
        (with_ignore(workload(replicas=3, pod=apart()), "rollout-stalls"), (), 3, "the anti-affinity of"),
    ],
)
def test_the_count_and_what_sets_it(project, manifests, arguments, needed, set_by):
    (found,) = plan(project, manifests, cluster(pool(2)), *arguments)
    assert (found["current"], found["needed"], found["oneFewer"]) == (2, needed, "proved")
    assert found["setBy"].startswith(set_by)


def test_daemon_sets_take_their_share_of_each_node(project):
    (found,) = plan(project, joined(TWELVE, workload("agent", None, kind="DaemonSet", cpu=1)), cluster(pool(2)))
    assert (found["needed"], found["fullness"]["cpu"], found["daemonSetShare"]["cpu"]) == (4, 100, 25)


def test_a_failure_in_only_some_orders_is_not_called_proved(project):
    (found,) = plan(project, joined(recreated("big", 1, cpu=4), recreated("small", 2, cpu=2)), cluster(pool(2)))
    assert (found["needed"], found["oneFewer"]) == (3, "seen")


@pytest.mark.parametrize(
    ("manifests", "arguments", "cause"),
    [
        (recreated(cpu=6), (), "no node has room"),
        (joined(recreated(cpu=4), workload("agent", None, kind="DaemonSet")), (), "no node has room"),
        (recreated(replicas=4, pod=apart(key=ZONE)), (), "its anti-affinity"),
        (recreated(replicas=3, cpu=3, pod=spread()), ("--survive=zone",), "its hard spread"),
        (recreated(pod="nodeSelector: {disk: ssd}"), (), "no node suits it"),
        (recreated(pod=f"nodeSelector: {{{ZONE}: a}}"), ("--survive=zone",), "every node that suits it is lost"),
        (
            joined(storage_class(), workload(kind="StatefulSet", spec=claim_templates())),
            ("--survive=zone",),
            "its volume stays",
        ),
    ],
)
def test_where_no_count_helps_it_names_the_cause(project, manifests, arguments, cause):
    (found,) = plan(project, manifests, cluster(pool(3)), *arguments, status=1)
    assert found["needed"] is None
    assert cause in found["causes"][0]["text"]


def test_a_taint_is_named_though_no_pod_asks_for_a_node_of_the_pool(project):
    (found,) = plan(project, recreated(), cluster(pool(2, more="taints: ['team=db:NoSchedule']")), status=1)
    assert "team=db" in " ".join(found["causes"][0]["notes"])


def test_each_pool_gets_its_own_answer(project):
    pools = [pool(2, name=name, more=f"labels: {{use: {name}}}") for name in ("web", "huge", "idle")]
    manifests = joined(
        recreated(replicas=12, cpu=1, pod="nodeSelector: {use: web}"),
        recreated("huge", cpu=6, pod="nodeSelector: {use: huge}"),
    )
    assert [found["needed"] for found in plan(project, manifests, cluster(*pools), status=1)] == [3, None, 0]


def test_the_pools_that_are_not_named_stay(project):
    (found,) = plan(project, TWELVE, cluster(pool(5), pool(2, name="other")), "--pool=workers")
    assert found["needed"] == 1


def test_a_pool_without_nodes_can_be_planned(project):
    (found,) = plan(project, TWELVE, cluster(pool(0), pool(1, name="other")), "--pool=workers")
    assert (found["current"], found["needed"]) == (0, 2)


def test_a_capture_alone(project):
    project.write(
        "dump.yaml", cluster(pool(6), objects=[running("api", f"workers-{n}", n, cpu=2) for n in range(1, 7)])
    )
    ran = project.run("plan", "-i", "dump.yaml", "--survive=node")
    assert (ran.status, "workers: 4 nodes (6 today)" in ran.stdout) == (0, True), ran


def test_pods_that_the_inventory_lacks_are_listed_as_not_counted(project):
    ran = run_plan(project, recreated(), cluster(pool(2), objects=[workload("api", 3), running("api", "workers-1")]))
    assert "it asks for 3 pods, and the inventory lists only 1" in ran.stdout


def test_an_elastic_pool_is_planned_past_its_maximum(project):
    ran = run_plan(project, TWELVE, cluster(pool("{min: 1, max: 2}")))
    assert "workers: 3 nodes (1 to 2 today)" in ran.stdout
    assert "above its maximum of 2" in ran.stdout


def test_the_pods_of_a_node_that_goes_need_another(project):
    nodes = [node(f"n{number}", labels="pool: main") for number in range(6)]
    theirs = [running("api", f"n{number}", number, cpu=2) for number in range(6)]
    (found,) = plan(project, recreated(cpu=1), joined(*nodes, *theirs))
    assert (found["name"], found["current"], found["needed"]) == ("main", 6, 4)
    assert plan(project, recreated(cpu=1), joined(*nodes, *theirs), "--survive=node")[0]["needed"] == 5


def test_the_inventorys_deployments_must_roll_too(project):
    theirs = [
        workload("api", 2, pod=apart("api")),
        *(running("api", f"workers-{n}", n, pod=apart("api")) for n in (1, 5)),
    ]
    (found,) = plan(project, recreated(), cluster(pool(5), objects=theirs))
    assert (found["needed"], found["setBy"]) == (3, "the anti-affinity of Deployment default/api, and one to roll")


def test_instance_types_are_compared_by_cost(project):
    inventory = cluster(ON_AWS, fields="prices: {m5.large: 1, m5.2xlarge: 4, t3.micro: 0.1}")
    types = "--instance-type=m5.large,m5.2xlarge,c5.4xlarge,t3.micro"
    (found,) = plan(project, recreated(replicas=12, cpu="1200m").replace("64Mi", "1Gi"), inventory, types)
    assert (found["cost"], found["currentCost"]) == (12, 2)
    rows = [(size["needed"], size["podLimit"], size["cost"], size["cheapest"]) for size in found["instanceTypes"]]
    assert rows == [(12, 29, 12, False), (2, 58, 8, True), (1, 110, None, False), (None, 4, None, False)]


def test_a_refused_workload_is_not_counted_and_fails_the_run(project):
    ran = run_plan(project, joined(TWELVE, unquoted("api")), cluster(pool(2)))
    assert ran.status == 1
    assert "Deployment default/api: it is refused" in ran.stdout


@pytest.mark.parametrize(
    ("inventory", "argument", "message"),
    [
        (cluster(pool(2)), "--pool=worker", 'did you mean "workers"'),
        (cluster(ON_AWS), "--instance-type=m5.larg", 'did you mean "m5.large"'),
        (cluster(ON_AWS), "--instance-type=e2-medium", "another cloud"),
        (cluster(pool(2), pool(2, name="b")), "--instance-type=m5.large", "with --pool"),
        (cluster("{name: bare}"), "--peak", "does not give the size"),
        (cluster(pool(2), fields="prices: {workers: cheap}"), "--peak", "prices.workers"),
    ],
)
def test_bad_input(project, inventory, argument, message):
    ran = run_plan(project, TWELVE, inventory, argument)
    assert ran.status == 2
    assert message in ran.stderr


def test_the_page_draws_a_curve_for_each_scenario_and_keeps_text_as_text(project):
    inventory = cluster(pool(2))
    project.write(".schedlint.yaml", "version: 1\ntargets: [{name: '<i>', paths: app.yaml}]")
    page = run_plan(project, TWELVE, inventory, "--survive=zone,node", "--format=html").stdout
    assert page.count("<polyline") == 3
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
    (found,) = plan(project, TWELVE, inventory, "--survive=zone")
    assert [dict(curve["points"])[6] for curve in found["curves"]] == [50, 75]


def test_no_failover_names_the_spread_that_more_nodes_would_not_cure(project):
    def words(skew):
        manifests = recreated(replicas=3, cpu=3, pod=spread().replace("maxSkew: 1", f"maxSkew: {skew}"))
        return words_of(project.lint(manifests, "--survive=zone", inventory=cluster(pool(3))).one("no-failover"))

    assert "The spread rule counts zone" in words(1)
    assert "The spread rule counts zone" not in words(2)


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_counting_up(project, seed):
    draw, documents = random.Random(seed), []
    for name in draw.sample(["web", "api", "db"], draw.randint(1, 2)):
        rule = draw.choice(["", "", apart(name), apart(name, ZONE), spread(name)])
        make, replicas = draw.choice([workload, recreated]), draw.randint(1, 4)
        documents.append(make(name, replicas, cpu=draw.choice(["500m", 1, "1500m", 3]), pod=rule))
        documents += [autoscaler(replicas, replicas + 1, name)] * (draw.random() < 0.3)
    documents += [workload("agent", None, kind="DaemonSet", cpu="500m")] * (draw.random() < 0.3)
    arguments = [*draw.choice([[], ["--survive=node"], ["--survive=zone"]]), *draw.choice([[], ["--peak"]])]
    manifests = joined(*documents)
    ran = run_plan(project, manifests, cluster(pool(draw.randint(1, 9))), "--format=json", *arguments)
    needed = json.loads(ran.stdout)["pools"][0]["needed"]

    def passes(count):
        loud = project.lint(manifests, *arguments, inventory=cluster(pool(count))).loud
        return all(finding["outcome"] in ("risky", "ineffective") for finding in loud)

    assert next(filter(passes, range(1, (needed or 6) + 1)), None) == needed
    assert needed or not passes(18)
