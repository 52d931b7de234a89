"""A pod or a disk asks for a zone that its pool lacks."""

import pytest

from tests.builders import (
    ZONE,
    apart,
    claim,
    cluster,
    joined,
    local_volume,
    mount,
    node,
    pool,
    recreated,
    storage_class,
)

IN_C = f"nodeSelector: {{{ZONE}: c}}"
SPOT = pool(2, name="spot", zones="a, b", more="labels: {tier: spot}")
SIZE = "allocatable: {cpu: 4, memory: 16Gi}"


def with_disk(pod="", key=ZONE):
    volume = storage_class(), local_volume("disk", key, "c"), claim(more="volumeName: disk")
    return joined(recreated(pod=f"{mount()}\n{pod}"), *volume)


def declared(fields):
    return cluster(pool()).partition("pools:")[0] + f"pools:\n- {{name: spot, {SIZE}, {fields}}}\n"


@pytest.mark.parametrize(
    ("manifests", "inventory", "count"),
    [
        (with_disk(), cluster(SPOT), "1 node"),
        (with_disk("nodeSelector: {tier: spot}"), cluster(pool(), SPOT), "1 node"),
        (recreated(pod=IN_C), cluster(SPOT), "1 node"),
        (recreated(replicas=2, pod=f"{IN_C}\n{apart()}"), cluster(SPOT), "2 nodes"),
        (recreated(pod=f"nodeSelector: {{{ZONE}: c, tier: spot}}"), cluster(pool(), SPOT), "1 node"),
        (recreated(pod=IN_C), cluster(pool(more="taints: ['team=data:NoSchedule']"), SPOT), "1 node"),
        (with_disk(), declared("count: 5, zones: [a, b]"), "1 node"),
        (with_disk(), declared("count: {min: 1, max: 3}, zones: [a, b]"), "1 node"),
        (with_disk(), declared(f"count: 2, labels: {{{ZONE}: a}}"), "1 node"),
        (with_disk(), declared("nodes: [{name: one, zone: a}]"), "1 node"),
        (with_disk(), declared(f"nodes: [one], labels: {{{ZONE}: a}}"), "1 node"),
    ],
)
def test_a_node_is_added_there(project, manifests, inventory, count):
    (finding,) = project.lint(manifests, inventory=inventory).loud
    assert finding["changes"][0]["text"] == f'add {count} to pool "spot", in c'
    assert project.lint(manifests, "--fix", "--unsafe-fixes", inventory=inventory).loud == []
    assert project.read("app.yaml") == manifests


def test_a_new_node_of_a_dump_has_its_zone_under_the_driver_s_label_too(project):
    key = "topology.ebs.csi.aws.com/zone"
    (finding,) = project.lint(with_disk(key=key), inventory=node("one", labels=f"{ZONE}: a, {key}: a")).loud
    assert [change["text"] for change in finding["changes"]] == ["add 1 node like one, in c"]


@pytest.mark.parametrize("zone", ["eu1a", "us-1a", "eu-1A"])
def test_no_node_is_added_in_a_zone_that_may_be_a_slip(project, zone):
    manifest = recreated(pod=f"nodeSelector: {{{ZONE}: {zone}}}")
    (finding,) = project.lint(manifest, inventory=cluster(pool(2, zones="eu-1a, eu-1b"))).loud
    assert {change["kind"] for change in finding["changes"]} == {"label-value"}
