"""`explain` in a terminal."""

import re
from collections.abc import Iterator, Mapping

from schedlint.commands.explain.answer import Answer
from schedlint.commands.explain.attempt import AttemptView, FilteredNodesView, ScoresView, is_sampled
from schedlint.commands.explain.pod import PodView
from schedlint.commands.explain.workload import NO_INVENTORY, ExplanationView, LandingView, PlacementView
from schedlint.commands.views import NO_ZONE, FindingView
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.words import counted, some, tallied
from schedlint.report.fixes import fix_lines, fix_sentence
from schedlint.report.views import phrases
from schedlint.report.views.phrases import spoken
from schedlint.report.views.text_page import FAIL, PASS, STYLES, Cell, Page, lines, styled

_MOST_GROUPS, _MOST_PLACES, _MOST_IN_A_LINE, _MOST_SCORES, _MOST_NOTES = 10, 9, 3, 5, 5
_SHORT_PLUGINS = {"NodeResourcesBalancedAllocation": "BalancedAllocation"}
_SCORED_FOR = {
    "NodeResourcesFit": "room",
    "NodeResourcesBalancedAllocation": "balance",
    "NodeAffinity": "node affinity",
    "InterPodAffinity": "pod affinity",
    "PodTopologySpread": "spread",
    "TaintToleration": "taints",
    "ImageLocality": "image",
}


def explanation_text(view: ExplanationView, answer: Answer, *, verbose: bool, color: bool) -> str:
    page, attempt = Page(verbose=verbose, color=color), view["attempt"]
    _answer(page, view, answer)
    remarks = [remark for remark in view["remarks"] if verbose or not _is_answered(remark, view, answer)]
    page.listing("Refusals" if view["status"] == "rejected" else "Remarks", remarks)
    page.listing("Not known for sure", [doubt for doubt in view["doubts"] if doubt not in " ".join(answer.notes)])
    if attempt and attempt["pending"]:
        _filters(page, attempt, view["placed"])
    if event := view["event"] or (answer.finding.event if answer.finding else ""):
        page.title("Event, in Kubernetes' words")
        page.line(f"  {event}")
    if view["placement"] and view["placed"]:
        _placement(page, view["placement"])
    if attempt and not attempt["pending"]:
        _filters(page, attempt, view["placed"])
    # Only a pod with a priority is expected to evict others.
    refusal = attempt["preemption"] if attempt and view["pod"] and (verbose or view["pod"]["priority"]) else None
    page.listing("Preemption", [*map(phrases.preemption, view["preemptions"]), *filter(None, [refusal])])
    if view["scores"] and _had_choice(view, view["scores"], verbose):
        _scores(page, view["scores"])
    if view["pod"] and (verbose or view["status"] == "unknown"):
        page.title("The pod, as admitted")
        page.table(((styled(name, "dim"), lines(facts)) for name, facts in _facts(view["pod"]) if facts), "<~")
    page.listing("Not checked", view["notChecked"])
    _findings(page, view["findings"], answer.finding)
    if attempt and not verbose:
        page.title(styled("--verbose adds the pod as admitted, and each node's labels and load.", "dim"))
    return page.text()


def _answer(page: Page, view: ExplanationView, answer: Answer) -> None:
    """The verdict, the cause and the first fix are the first three lines, however long they are."""
    finding = answer.finding
    style = STYLES[finding.severity if finding and view["status"] == "fits" else view["status"]]
    page.line(styled(f"{spoken(view['object'])}: ", "bold"), styled(answer.headline, f"bold {style}"))
    page.line(styled("  why: ", "bold"), answer.cause)
    file, line = (finding.file, finding.line) if finding else (view["file"], view["line"])
    fixes = [(fix_sentence(change), fix_lines(change, file, in_full=page.verbose)) for change in answer.changes]
    heading = "fix (checked)" if fixes else "fix"
    for number, (text, diff) in enumerate((*fixes, *((fix, []) for fix in answer.advice))):
        other = "or" if number < len(fixes) or not fixes else "or, not checked"
        page.line(styled(f"  {other if number else heading}: ", "bold green"), text)
        for row in diff:
            page.line(f"      {row}")
    page.table((("note:", note) for note in page.first(answer.notes, _MOST_NOTES)), "<~")
    page.rest(answer.notes, _MOST_NOTES, "note")
    place = f"{file}:{line}" + (f", target {view['target']}" if view["target"] != "default" else "")
    if finding:
        said = finding.message if finding.object and finding.object.id == view["object"] else finding.headline
        place += (
            f": {finding.severity}[{finding.rule}]"
            + f" {finding.position.label if finding.message in answer.cause else said}"
        )
    page.line(styled(f"  {place}", "dim"))


def _is_answered(remark: str, view: ExplanationView, answer: Answer) -> bool:
    if remark == NO_INVENTORY:
        return answer.finding is None
    return remark in answer.cause or (view["status"] in ("gated", "idle") and len(view["remarks"]) == 1)


def _had_choice(view: ExplanationView, scores: ScoresView, verbose: bool) -> bool:
    """Nodes that all score the same leave nothing to explain, and nor does a pod that found none."""
    if verbose:
        return bool(view["placed"]) and sum(len(row["nodes"]) for row in scores["rows"]) > 1
    return view["status"] == "fits" and len(scores["rows"]) > 1


def _pairs(values: Mapping[str, object], sign: str = "=") -> list[str]:
    return [", ".join(f"{key}{sign}{value}" for key, value in values.items())] if values else []


def _facts(pod: PodView) -> Iterator[tuple[str, list[str]]]:
    yield "labels", _pairs(pod["labels"])
    yield "requests", [f"{name} {size['amount']}: {size['arithmetic']}" for name, size in pod["requests"].items()]
    yield "limits", _pairs(pod["limits"], " ")
    yield "QoS class", [pod["qosClass"]]
    priority = "not known" if pod["priority"] is None else f"{pod['priority']:,}"
    yield "priority", [f"{priority} ({pod['priorityClass'] or 'no class'})"]
    yield "scheduler", [pod["scheduler"]] if pod["scheduler"] != "default-scheduler" else []
    yield "runtime class", [pod["runtimeClass"]] if pod["runtimeClass"] else []
    yield "nodeName", [pod["nodeName"]] if pod["nodeName"] else []
    yield "nodeSelector", _pairs(pod["nodeSelector"])
    yield "node affinity", pod["nodeAffinity"]
    yield "pod affinity", pod["podAffinity"]
    yield "anti-affinity", pod["podAntiAffinity"]
    yield "spread", pod["spread"]
    yield "tolerations", [*pod["tolerations"], *(f"{toleration} (added)" for toleration in pod["addedTolerations"])]
    yield "host ports", pod["hostPorts"]
    yield "claims", pod["claims"]
    yield "gates", pod["schedulingGates"]
    yield "defaults", pod["defaults"]


def _placement(page: Page, placement: PlacementView) -> None:
    page.title("Where the pods land")
    groups = placement["groups"]
    if page.verbose or len(groups) > _MOST_IN_A_LINE:
        _landings(page, groups)
    else:
        places = ((tallied(row["nodes"], 2), row["zone"]) for row in groups)
        page.say("; ".join(nodes if zone == NO_ZONE else f"{nodes} in {zone}" for nodes, zone in places))
    if len(groups) > len(placement["zones"]):
        page.say(f"by zone: {_pairs(dict(sorted(placement['zones'].items())), ': ')[0]}")
    if running := placement["alreadyRunning"]:
        page.say(f"already running, and left in place: {counted(running, 'pod')}")
    for text in (*map(phrases.growth, placement["grown"]), *phrases.karpenter(placement["provisioned"])):
        page.say(text)


def _landings(page: Page, groups: list[LandingView]) -> None:
    rows = [
        (row["name"], row["zone"], f"{sum(row['nodes'].values()):,}", tallied(row["nodes"], _most_names(page)))
        for row in page.first(groups, _MOST_PLACES)
    ]
    page.table(rows, "~~>~", ("node group", "zone", "pods", "nodes"))
    page.rest(groups, _MOST_PLACES, "row")


def _most_names(page: Page) -> int:
    return 1 << 30 if page.verbose else 2


def _filters(page: Page, attempt: AttemptView, placed: int) -> None:
    groups = attempt["groups"]
    present = [group for group in groups if not group["standby"]]
    feasible = sum(len(group["nodes"]) for group in present if group["feasible"])
    total = sum(len(group["nodes"]) for group in present)
    if attempt["pending"]:
        which = f"pod {attempt['replica']:,}, the first left Pending"
    else:
        which = "the first pod" if placed else "a pod, if there were one"
    page.title(f"Nodes: {feasible:,} of {total:,} can take {which}")
    page.table((row for group in page.first(groups, _MOST_GROUPS) for row in _group(page, group)), "<~~")
    page.rest(groups, _MOST_GROUPS, "group")


def _group(page: Page, group: FilteredNodesView) -> Iterator[tuple[Cell, Cell, Cell]]:
    names, zones = group["nodes"], [zone for zone in group["zones"] if zone != NO_ZONE]
    mark = styled(PASS, "green") if group["feasible"] else styled(FAIL, "red")
    failed = [result for result in group["filters"] if not result["passed"]]
    facts: list[Cell] = [f"{one['plugin']}: {one['detail']}" if page.verbose else one["detail"] for one in failed]
    if not failed:
        facts.append(f"in {some(zones)}" if zones else "fits")
    if group["standby"]:
        facts.append(styled("the autoscaler has not added these", "dim"))
    if page.verbose:
        load = [f"{name} {usage['text']}" for name, usage in group["usage"].items() if not group["standby"]]
        passed = [result["plugin"] for result in group["filters"] if result["passed"]]
        more = {"nodes": names, "zones": zones, "passes": passed, "requested": load}
        more |= {"labels": _pairs(group["labels"]), "taints": group["taints"]}
        facts += [styled(f"{name}: {', '.join(values)}", "dim") for name, values in more.items() if values]
    title = (
        styled(group["name"], "bold") + styled(f" ({len(names):,} nodes)") if names[1:] else styled(names[0], "bold")
    )
    yield mark, title, lines(facts)


def _scores(page: Page, scores: ScoresView) -> None:
    weights, rows = scores["weights"], scores["rows"]
    page.title("Scores for the first pod: the highest total wins")
    if page.verbose:
        # One word a line keeps seven plugins within 80 columns.
        headings = {
            name: [*re.findall("[A-Z][a-z]*", _SHORT_PLUGINS.get(name, name)), f"x{weight}"]
            for name, weight in weights.items()
        }
    else:
        telling = (name for name in weights if len({row["scores"][name] for row in rows}) > 1)
        headings = {name: [f"{_SCORED_FOR.get(name, name)} x{weights[name]}"] for name in telling}
    height = max(map(len, headings.values()), default=1)
    cells: list[list[Cell]] = [
        [
            styled(some(row["nodes"], _most_names(page) - 1), "green" if row["total"] == rows[0]["total"] else ""),
            *(str(row["scores"][name]) for name in headings),
            styled(str(row["total"]), "bold"),
        ]
        for row in page.first(rows, _MOST_SCORES)
    ]
    top = [lines([""] * (height - len(words)) + words) for words in (["nodes"], *headings.values(), ["total"])]
    for heading in top:
        heading.stylize("dim")
    page.table([top, *cells], "~" + ">" * (len(headings) + 1))
    page.rest(rows, _MOST_SCORES, "row")
    if is_sampled(scores):
        page.say(styled("The scheduler scores only a sample of so many nodes, so the pod may land on another.", "dim"))


def _findings(page: Page, findings: list[FindingView], answered: Finding | None) -> None:
    shown = [
        finding
        for finding in findings
        if (page.verbose or finding["severity"] != "note")
        and not (answered and (finding["rule"], finding["message"]) == (answered.rule, answered.message))
    ]
    if shown:
        page.title("Other findings" if answered else "Findings")
    for finding in shown:
        heading = styled(f"{finding['severity']}[{finding['rule']}]: ", STYLES[finding["severity"]])
        page.say(heading, phrases.finding_text(finding))
        page.table(((styled("fix:", "dim"), fix) for fix in page.first(finding["fixes"], 1)), "<~", indent=4)
