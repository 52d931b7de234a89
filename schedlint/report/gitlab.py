"""GitLab's Code Quality report."""

from __future__ import annotations

from schedlint.engine.result import Report
from schedlint.kube.words import plain
from schedlint.report.formats import Options
from schedlint.report.json import one_item_a_line
from schedlint.report.repository import repository_paths
from schedlint.report.summary import with_unchecked

_SEVERITIES = {"error": "critical", "warning": "major", "note": "info"}


def render(report: Report, options: Options) -> str:
    path_of = repository_paths()
    issues = [
        {
            "check_name": finding.rule,
            "description": plain(finding.headline),
            "severity": _SEVERITIES[finding.severity],
            "fingerprint": finding.fingerprint,
            "location": {"path": path_of(finding.file), "lines": {"begin": finding.line}},
        }
        for finding in with_unchecked(report, options.verbose).distinct()
    ]
    return one_item_a_line(issues) + "\n"
