"""Injected sidecars, declared mutations, and the webhooks and policies that are not modelled."""

import pytest

from schedlint.inventory.capture.cluster import inventory_text
from tests.builders import cluster, joined, limit_range, node_data, pool, quota, small, workload
from tests.support import expect, expect_fit, words_of

ISTIO, LINKERD = "labels: {istio-injection: enabled}", "annotations: {linkerd.io/inject: enabled}"
BASELINE = "pod-security.kubernetes.io/enforce: baseline"
TAINTED = pool(more="taints: ['team=a:NoSchedule']")
ADMISSION = "admissionregistration.k8s.io/v1"
PODS = "[{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]"


def namespace(metadata=""):
    return f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: default, {metadata}}}\n"


def annotated(annotations, **parts):
    return workload(**parts).replace("metadata: {labels:", f"metadata: {{annotations: {{{annotations}}}, labels:")


def webhook(name="tenancy", hook="pods.example.com", more="", rules=PODS):
    fields = f"name: {hook}, rules: {rules}, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {{}}"
    return small(ADMISSION, "MutatingWebhookConfiguration", name, f"webhooks: [{{{fields}, {more}}}]")


def kyverno(patch, match="kinds: [Pod]"):
    rule = f"{{name: a, match: {{any: [{{resources: {{{match}}}}}]}}, mutate: {{patchStrategicMerge: {patch}}}}}"
    return small("kyverno.io/v1", "ClusterPolicy", "tenancy", f"spec: {{rules: [{rule}]}}")


def gatekeeper(location, match=""):
    body = f"spec: {{applyTo: [{{kinds: [Pod]}}], match: {{{match}}}, location: {location}}}"
    return small("mutations.gatekeeper.sh/v1", "Assign", "tenancy", body)


def cel_policy(path):
    patch = f"""{{patchType: JSONPatch, jsonPatch: {{expression: '[JSONPatch{{op: "add", path: "{path}"}}]'}}}}"""
    body = f"spec: {{matchConstraints: {{resourceRules: {PODS}}}, mutations: [{patch}]}}"
    return small(ADMISSION, "MutatingAdmissionPolicy", "tenancy", body)


@pytest.mark.parametrize(
    ("metadata", "manifest", "sidecar"),
    [
        (ISTIO, workload(cpu=4), 'Istio\'s "istio-proxy" 100m'),
        ("labels: {istio.io/rev: blue}", workload(cpu=4), '"istio-proxy" 100m'),
        ("", workload(cpu=4, labels="sidecar.istio.io/inject: 'true'"), '"istio-proxy" 100m'),
        (ISTIO, annotated("sidecar.istio.io/proxyCPU: 1m", cpu=4), '"istio-proxy" 1m'),
        (ISTIO, annotated("sidecar.istio.io/proxyCPULimit: 300m", cpu=4), '"istio-proxy" 300m'),
        (ISTIO, annotated("sidecar.istio.io/proxyMemory: 1Gi", cpu=4), None),
        (ISTIO, annotated("sidecar.istio.io/inject: 'false'", cpu=4), None),
        (ISTIO, annotated("inject.istio.io/templates: gateway", cpu=4), None),
        (ISTIO, workload(cpu=4, labels="sidecar.istio.io/inject: 'false'"), None),
        (ISTIO, workload(cpu=4, pod="hostNetwork: true"), None),
        (ISTIO, workload(cpu=4).replace("name: app", "name: istio-proxy"), None),
        ("", annotated("sidecar.istio.io/inject: 'true'", cpu=4), None),
        ("labels: {istio-injection: disabled}", workload(cpu=4, labels="sidecar.istio.io/inject: 'true'"), None),
        (LINKERD, workload(cpu=4), None),
        (LINKERD, annotated("config.linkerd.io/proxy-cpu-request: 50m", cpu=4), 'Linkerd\'s "linkerd-proxy" 50m'),
        (LINKERD, annotated("config.linkerd.io/proxy-cpu-request: 50m, linkerd.io/inject: disabled", cpu=4), None),
    ],
    ids=lambda value: str(len(value or "")),
)
def test_who_gets_a_sidecar(project, metadata, manifest, sidecar):
    checked = project.lint(joined(namespace(metadata), manifest), inventory=cluster(pool()))
    if sidecar:
        expect(checked, "request-exceeds-node", "warning", "cpu: ^4", sidecar, "under `sidecars`")
    else:
        expect_fit(checked, 1)


def test_the_inventory_confirms_or_corrects_a_sidecar(project):
    def lint(setting):
        inventory = cluster(pool(), fields=f"sidecars: {{istio: {setting}}}")
        return project.lint(joined(namespace(ISTIO), workload(cpu=4)), inventory=inventory)

    expect(lint("true"), "request-exceeds-node", "error", "cpu: ^4", '"istio-proxy" 100m')
    expect(lint("{resources: {requests: {cpu: 2}}}"), "request-exceeds-node", "error", "cpu: ^4", '"istio-proxy" 2')
    expect_fit(lint("false"), 1)
    ran = project.run(
        "explain", "deploy/web", "app.yaml", "-v", "--inventory", project.write("cluster.yaml", cluster(pool()))
    )
    assert "istio-proxy 100m (injected by Istio)" in ran.stdout


def test_an_error_that_holds_without_the_sidecar_stays_one(project):
    checked = project.lint(joined(namespace(ISTIO), workload(cpu=9)), inventory=cluster(pool()))
    expect(checked, "request-exceeds-node", "error", "cpu: ^9")


def test_limit_ranges_and_quotas_see_the_sidecar(project):
    own = workload(resources="limits: {cpu: 1, memory: 1Gi}")
    finding = project.lint(joined(namespace(ISTIO), limit_range("max: {cpu: 1}"), own)).one("limit-range-violation")
    assert finding["severity"] == "warning"
    assert '"istio-proxy" has a cpu limit of 2' in finding["message"]
    finding = project.lint(joined(namespace(LINKERD), quota("limits.cpu: 9"), own)).one("quota-exceeded")
    assert finding["severity"] == "warning"
    assert '"linkerd-proxy" does not' in words_of(finding)
    defaults = limit_range("default: {cpu: 1}")
    assert project.lint(joined(namespace(LINKERD), defaults, quota("limits.cpu: 2"), own)).loud == []


def test_a_declared_mutation_is_applied_to_what_it_selects(project):
    adds = "tolerations: [{key: team, operator: Exists}], containers: [{name: log, resources: {requests: {cpu: 1}}}]"
    inventory = cluster(
        TAINTED, fields=f"mutations: [{{name: a, objectSelector: {{matchLabels: {{app: web}}}}, {adds}}}]"
    )
    expect_fit(project.lint(workload(), inventory=inventory), 1)
    expect(project.lint(workload(cpu=4), inventory=inventory), "request-exceeds-node", "error", "cpu: ^4", '"log" 1')
    assert project.lint(workload("other"), inventory=inventory).one("untolerated-taint")["severity"] == "error"


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("mutations: [{name: a, tolerations: [{operator: Maybe}]}]", "must be Exists"),
        ("mutations: [{name: a, containers: [{name: b, resources: {requests: {cpu: lots}}}]}]", "not a quantity"),
        ("mutations: [{name: a, mayChange: [toleration]}]", "tolerations"),
        ("mutations: [{containers: []}]", "name"),
        ("sidecars: {isto: true}", "istio"),
        ("sidecars: {istio: {requests: {cpu: 1}}}", "sidecars.istio"),
    ],
)
def test_a_bad_declaration_is_refused(project, entry, complaint):
    assert complaint in project.inventory_error(cluster(pool(), fields=entry))


@pytest.mark.parametrize(
    ("mutator", "severity"),
    [
        (webhook(), "warning"),
        (webhook(more="namespaceSelector: {matchLabels: {team: a}}"), "warning"),
        (webhook(more="namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: a}}"), "error"),
        (webhook(more="objectSelector: {matchLabels: {app: other}}"), "error"),
        (webhook(rules=PODS.replace("pods", "services")), "error"),
        (webhook("pod-identity-webhook", "iam-for-pods.amazonaws.com"), "error"),
        (webhook("vpa-webhook-config", "vpa.k8s.io"), "error"),
        (kyverno("{spec: {tolerations: [{key: '{{request.namespace}}'}]}}"), "warning"),
        (kyverno("{spec: {tolerations: []}}", "kinds: [Pod], namespaces: [other]"), "error"),
        (kyverno("{spec: {tolerations: []}}", "kinds: [Pod], namespaces: ['def*']"), "warning"),
        (kyverno("{spec: {imagePullSecrets: []}}"), "error"),
        (gatekeeper("spec.tolerations"), "warning"),
        (gatekeeper("spec.tolerations", "excludedNamespaces: [default]"), "error"),
        (gatekeeper("spec.dnsPolicy"), "error"),
        (cel_policy("/spec/tolerations/-"), "warning"),
        (cel_policy("/metadata/labels/a"), "error"),
    ],
    ids=lambda value: str(len(value)),
)
def test_only_what_could_be_cured_is_lowered(project, mutator, severity):
    checked = project.lint(workload(), inventory=cluster(TAINTED, objects=[mutator]))
    assert checked.one("untolerated-taint")["severity"] == severity


def test_an_unknown_webhook_is_said_until_it_is_declared(project):
    checked = project.lint(joined(webhook(), workload()), inventory=cluster(pool()))
    assert "tenancy may change its pods" in checked.one("not-checked")["message"]
    assert project.lint(joined(webhook(), workload(replicas=-1))).one("invalid-field")["severity"] == "error"
    checked = project.lint(
        joined(webhook(), workload()), inventory=cluster(TAINTED, fields="mutations: [{name: tenancy}]")
    )
    assert (checked.one("untolerated-taint")["severity"], checked.of("not-checked")) == ("error", [])


def test_a_capture_keeps_the_reach_of_mutations_and_nothing_secret(project):
    def found(api_version, kind, name, annotations=None, **fields):
        return {
            "apiVersion": api_version,
            "kind": kind,
            "metadata": {"name": name, "annotations": annotations},
            **fields,
        }

    rules = [{"apiGroups": [""], "operations": ["CREATE"], "resources": ["pods"]}]
    hook = {
        "name": "a",
        "rules": rules,
        "clientConfig": {"url": "hunter2"},
        "objectSelector": {"matchLabels": {"a": "b"}},
    }
    meshed = {"linkerd.io/inject": "enabled", "config.linkerd.io/proxy-cpu-request": "99", "token": "hunter2"}
    kind = "MutatingWebhookConfiguration"
    objects = {
        "Node": [node_data("a", cpu="4", memory="8Gi", pods="110")],
        "Namespace": [found("v1", "Namespace", "default", meshed)],
        kind: [found(ADMISSION, kind, name, webhooks=[hook]) for name in ("tenancy", "pod-identity-webhook")],
    }
    text = inventory_text(objects, "v1.34.3")
    assert "hunter2" not in text
    assert "pod-identity" not in text
    assert '"linkerd-proxy" 99' in words_of(project.lint(workload(), inventory=text).one("request-exceeds-node"))
    for labels, severity in (("a: b", "warning"), ("", "error")):
        checked = project.lint(workload(labels=labels, pod="nodeSelector: {disk: ssd}"), inventory=text)
        assert checked.one("no-matching-node")["severity"] == severity


def test_a_real_kind_is_no_slip_for_a_mutating_one(project):
    inventory = cluster(pool(), objects=[small(ADMISSION, "ValidatingWebhookConfiguration", "a")])
    expect_fit(project.lint(workload(), inventory=inventory), 1)


@pytest.mark.parametrize(
    ("objects", "manifest", "words"),
    [
        ([namespace(ISTIO)], workload(cpu=4), "the pod may stay Pending"),
        ([namespace(ISTIO), quota("requests.cpu: 1")], workload(cpu=1), "the pod may be refused by"),
        ([webhook()], workload(cpu=9), "the pod may stay Pending"),
        ([webhook(), namespace(f"labels: {{{BASELINE}}}")], workload(pod="hostPID: true"), "its pods may be refused"),
    ],
    ids=["sidecar", "quota", "webhook", "security"],
)
def test_a_lowered_error_states_no_fact(project, objects, manifest, words):
    (finding,) = project.lint(manifest, inventory=cluster(pool(), objects=objects)).loud
    assert finding["severity"] == "warning"
    assert words in finding["message"]


def test_an_apply_keeps_the_labels_that_select_a_mutation(project):
    fields = "mutations: [{name: a, namespaceSelector: {matchLabels: {team: a}}, tolerations: [{operator: Exists}]}]"
    inventory = cluster(TAINTED, fields=fields, objects=[namespace("labels: {team: a}")])
    expect_fit(project.lint(joined(namespace(), workload()), inventory=inventory), 1)


@pytest.mark.parametrize(
    "manifests",
    [
        joined(namespace(), workload(cpu=4)),
        annotated("sidecar.istio.io/inject: 'no'", cpu=4),
        annotated("sidecar.istio.io/inject: '${MESHED}'", cpu=4),
    ],
    ids=["label left out", "no", "placeholder"],
)
def test_a_confirmed_mesh_may_still_pass_a_pod_over(project, manifests):
    inventory = cluster(pool(), fields="sidecars: {istio: true}", objects=[namespace(ISTIO)])
    expect(project.lint(manifests, inventory=inventory), "request-exceeds-node", "warning", "cpu: ^4", "is assumed")
