"""What the tests of inventories share."""

import json

HEAD = "apiVersion: schedlint/v1\nkind: Inventory\n"


def write_all(project, texts):
    return [project.write(f"cluster{index or ''}.yaml", text).name for index, text in enumerate(texts)]


def show(project, *texts):
    ran = project.run("inventory", "show", "--format=json", *(f"--inventory={n}" for n in write_all(project, texts)))
    assert ran.status == 0, ran.stderr
    return json.loads(ran.stdout)["inventories"][0]


def refusal(project, *texts):
    ran = project.run("inventory", "show", *write_all(project, texts))
    assert (ran.status, ran.stdout) == (2, "")
    return ran.stderr.removeprefix("error: ").strip()


def node(name, *, labels=None, spec=None, annotations=None, **allocatable):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **(labels or {})},
            "annotations": annotations or {},
        },
        "spec": spec or {},
        "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110", **allocatable}},
    }


def as_list(*items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=1)
