"""Claims, volumes, disks and attach limits."""

import pytest

from tests.builders import (
    ZONE,
    attach_limit,
    beside,
    claim,
    claim_templates,
    cluster,
    joined,
    local_volume,
    mount,
    pool,
    recreated,
    small,
    storage_class,
    workload,
)
from tests.support import blamed, expect, expect_fit, verdict

COMPLETE = "complete: [PersistentVolume, StorageClass]"
STATIC = "kubernetes.io/no-provisioner"


def stateful(replicas, pod="", **parts):
    return workload(replicas=replicas, kind="StatefulSet", spec=claim_templates(**parts), pod=pod)


def test_a_bound_volume_keeps_the_pod_in_its_zone(project):
    inventory = cluster(
        pool(), objects=[storage_class(), local_volume("old", ZONE, "a"), claim(more="volumeName: old")]
    )
    expect_fit(project.lint(recreated(pod=mount()), inventory=inventory), 1)
    checked = project.lint(recreated(pod=f"{mount()}nodeSelector: {{{ZONE}: b}}"), inventory=inventory)
    expect(
        checked,
        "volume-conflict",
        "error",
        "claimName: ^data",
        "volume old",
        "didn't match PersistentVolume's node affinity",
    )


def test_a_volume_s_zone_label_excludes_other_zones_but_not_unlabelled_nodes(project):
    spec = (
        "spec: {capacity: {storage: 9Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, hostPath: {path: /d}}"
    )
    labelled = small("v1", "PersistentVolume", f"old, labels: {{{ZONE}: z}}", spec)
    objects = storage_class(), labelled, claim(more="volumeName: old")
    checked = project.lint(recreated(pod=mount()), inventory=cluster(pool(), objects=objects))
    expect(checked, "volume-conflict", "error", "claimName: ^data", "no available volume zone", "is in zone z")
    plain = "{name: plain, allocatable: {cpu: 4, memory: 4Gi}}"
    expect_fit(project.lint(recreated(pod=mount()), inventory=cluster(pool(), plain, objects=objects)), 1)


@pytest.mark.parametrize(("fields", "severity"), [(COMPLETE, "error"), ("", "warning")])
def test_each_replica_needs_a_static_volume(project, fields, severity):
    objects = (
        storage_class(STATIC),
        local_volume("one"),
        local_volume("two", value="workers-2"),
        local_volume("little", size="1Gi"),
    )
    checked = project.lint(stateful(3), inventory=cluster(pool(), fields=fields, objects=objects))
    expect(
        checked,
        "volume-conflict",
        severity,
        "data}, ^spec: {access",
        "1 of 3",
        "data-web-2",
        "didn't find available persistent volumes",
    )


def test_an_immediate_claim_without_a_volume(project):
    inventory = cluster(pool(), fields=COMPLETE, objects=[storage_class(STATIC, "Immediate")])
    checked = project.lint(joined(claim(), recreated(pod=mount())), inventory=inventory)
    expect(checked, "volume-conflict", "error", "claimName: ^data", "pod has unbound immediate PersistentVolumeClaims")


def test_allowed_topologies_limit_where_volumes_are_made(project):
    allowed = f"allowedTopologies: [{{matchLabelExpressions: [{{key: {ZONE}, values: [a]}}]}}]"
    inventory = cluster(pool(), fields=COMPLETE, objects=[storage_class(more=allowed)])
    expect_fit(project.lint(stateful(2), inventory=inventory), 2)
    checked = project.lint(stateful(1, pod=f"nodeSelector: {{{ZONE}: b}}"), inventory=inventory)
    expect(checked, "volume-conflict", "error", "data}, ^spec: {access", "allowedTopologies", "StorageClass disk")


def test_a_read_write_once_pod_claim_serves_one_pod(project):
    inventory = cluster(pool(), objects=[storage_class(), claim(mode="ReadWriteOncePod")])
    checked = project.lint(recreated(replicas=2, pod=mount()), inventory=inventory)
    expect(checked, "volume-conflict", "error", "replicas: ^2", "1 of 2", "ReadWriteOncePod")
    checked = project.lint(joined(recreated("one", pod=mount()), recreated("two", pod=mount())), inventory=inventory)
    assert [(finding["rule"], finding["severity"], blamed(finding)) for finding in checked.loud] == [
        ("volume-conflict", "error", ["one", "two"])
    ]
    expect(
        project.lint(workload(pod=mount()), inventory=inventory),
        "rollout-stalls",
        "error",
        "replicas: ^1",
        "ReadWriteOncePod",
    )


def test_read_write_once_pod_templates_give_each_replica_its_own(project):
    expect_fit(
        project.lint(stateful(3, mode="ReadWriteOncePod"), inventory=cluster(pool(), objects=[storage_class()])), 3
    )


def test_a_read_write_once_claim_across_nodes_is_a_warning(project):
    inventory = cluster(pool(), objects=[storage_class(mode="Immediate"), claim()])
    checked = project.lint(recreated(replicas=2, pod=mount()), inventory=inventory)
    expect(checked, "volume-conflict", "warning", "claimName: ^data", "ReadWriteOnce", "Multi-Attach")
    assert verdict(checked) == ("fits", 2, 2)
    expect_fit(project.lint(recreated(replicas=2, pod=mount() + beside("web")), inventory=inventory), 2)


@pytest.mark.parametrize(
    ("source", "clash"),
    [
        ("gcePersistentDisk: {pdName: d}", True),
        ("gcePersistentDisk: {pdName: d, readOnly: true}", False),
        ("awsElasticBlockStore: {volumeID: v, readOnly: true}", True),
        ("iscsi: {targetPortal: 'p:3260', iqn: 'iqn.2001-04.com.example:d', lun: 0}", True),
        ("hostPath: {path: /data}", False),
    ],
)
def test_a_disk_is_mounted_once_on_a_node(project, source, clash):
    checked = project.lint(
        recreated(replicas=3, pod=f"volumes: [{{name: data, {source}}}]"), inventory=cluster(pool(2))
    )
    if clash:
        expect(checked, "volume-conflict", "error", "replicas: ^3", "1 of 3", "no available disk")
    else:
        expect_fit(checked, 3)


def test_a_node_attaches_only_so_many_volumes(project):
    inventory = cluster(pool(1), objects=[storage_class(), attach_limit(2)])
    expect_fit(project.lint(stateful(2), inventory=inventory), 2)
    checked = project.lint(stateful(3), inventory=inventory)
    expect(checked, "volume-conflict", "error", "data}, ^spec: {access", "1 of 3", "exceed max volume count")


def test_a_shared_volume_is_attached_once(project):
    inventory = cluster(pool(1), objects=[storage_class(), attach_limit(1), claim(mode="ReadWriteMany")])
    expect_fit(project.lint(workload(replicas=3, pod=mount()), inventory=inventory), 3)


def test_a_local_volume_stays_on_a_lost_node(project):
    inventory = cluster(pool(), objects=[storage_class(STATIC), local_volume("old"), claim(more="volumeName: old")])
    checked = project.lint(recreated(pod=mount()), "--survive", "node", inventory=inventory)
    assert expect(checked, "no-failover", "error", "claimName: ^data", "workers-1 is lost")["nodes"] == ["workers-1"]


def test_a_provisioned_volume_stays_in_a_lost_zone(project):
    inventory = cluster(pool(6), objects=[storage_class()])
    expect_fit(project.lint(stateful(3), "--survive", "node", inventory=inventory), 3)
    checked = project.lint(stateful(3), "--survive", "zone", inventory=inventory)
    expect(checked, "no-failover", "warning", "data}, ^spec: {access", "volume")


def test_a_network_file_system_is_not_attached_and_so_spans_nodes(project):
    source = "capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce], nfs: {server: files.example.com, path: /}"
    in_tree = joined(
        small("v1", "PersistentVolume", "files", f"spec: {{storageClassName: disk, {source}}}"),
        claim(more="volumeName: files"),
    )
    for storage in (in_tree, joined(storage_class("nfs.csi.k8s.io"), claim())):
        manifests = joined(storage, workload(replicas=3, pod=mount()))
        assert project.lint(manifests, inventory=cluster(pool(3))).of("volume-conflict") == []
