"""Picks the format. Each is imported only when it is asked for."""

import json

from schedlint.commands.explain.answer import Answer
from schedlint.commands.explain.workload import ExplanationView
from schedlint.commands.simulate.view import SimulationView


def render_explanation(format_name: str, view: ExplanationView, answer: Answer, *, verbose: bool, color: bool) -> str:
    if format_name == "json":
        return json.dumps(view, indent=2) + "\n"
    from schedlint.report.views.explanation_text import explanation_text

    return explanation_text(view, answer, verbose=verbose, color=color)


def render_simulation(format_name: str, view: SimulationView, *, verbose: bool, color: bool) -> str:
    if format_name == "json":
        return json.dumps(view, indent=2) + "\n"
    if format_name == "html":
        from schedlint.report.views.html_page import render_page

        return render_page(view)
    from schedlint.report.views.simulation_text import simulation_text

    return simulation_text(view, verbose=verbose, color=color)
