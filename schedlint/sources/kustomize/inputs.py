"""What a build of a kustomization reads, by which the render cache knows it."""

import os
import re
import shutil
from collections.abc import Sequence
from os.path import expanduser, isdir, isfile, join, lexists, realpath, relpath

from schedlint.documents.files import readable_text
from schedlint.documents.manifests import KUSTOMIZATION_NAMES
from schedlint.sources.kustomize.kustomization import RESOURCE_FIELDS, Kustomization
from schedlint.sources.renders.cached import RenderInput


def programs_for(flags: Sequence[str]) -> tuple[str, ...]:
    return ("kustomize" if shutil.which("kustomize") else "kubectl", *(["helm"] if "--enable-helm" in flags else []))


def input_of(involved: Sequence[Kustomization], flags: Sequence[str], wrapped_by: str | None) -> RenderInput | None:
    """`wrapped_by` is the tool that made the first kustomization up, which then has no file."""
    top, programs = realpath(involved[0].folder), programs_for(flags)
    settings: list[object] = [flags, wrapped_by, wrapped_by and involved[0].data]
    paths = [found.file for found in involved[bool(wrapped_by) :]]
    folders = {realpath(found.folder) for found in involved[bool(wrapped_by) :]}
    for found in involved:
        # Kustomize refuses a folder with two of these.
        names = [name for name in KUSTOMIZATION_NAMES if lexists(join(found.folder, name))]
        # Annotations can get the paths of the input, and a ValueAddTransformer writes the name of a folder.
        may_show_paths = any(map(found.data.get, ("buildMetadata", "transformers")))
        settings.append((names, _place(found.file, top), may_show_paths and top))
        for reference in found.references:
            if (local := reference.local) is None:
                settings.append((reference.path, None))
                continue
            settings.append((reference.path, reference.written, _place(local, top)))
            if reference.expected_at or not (isdir(local) and realpath(local) in folders):
                paths.append(local)
            if reference.expected_at:
                settings.append(_place(join(local, "values.yaml"), top))
            if reference.path[0] not in RESOURCE_FIELDS:
                settings.append(_inherited(local))
    if "helm" in programs and any(re.search("(?i)(config|helm)Home", readable_text(path)) for path in paths):
        return None  # the guard has to look into that folder
    if programs[0] == "kubectl" and isfile(preferences := os.environ.get("KUBERC") or expanduser("~/.kube/kuberc")):
        paths.append(preferences)
    return RenderInput(programs, settings, paths)


def _place(path: str, top: str) -> str:
    """Kustomize refuses a file whose link leads out of its kustomization's folder."""
    return relpath(realpath(path), top)


def _inherited(file: str) -> list[tuple[str, str]]:
    """Before version 5, a generator's env file takes the value of a bare name from the environment."""
    names = {line.strip() for line in readable_text(file).split("\n") if "=" not in line}
    return sorted((name, os.environ[name]) for name in names.intersection(os.environ))
