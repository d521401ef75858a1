"""A report as JUnit XML, as a Markdown job summary and as one HTML page."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import jinja2

from conformance.laws import LAWS
from conformance.reports import view
from conformance.reports.explain import Account
from conformance.reports.results import Results
from conformance.storage import files
from conformance.storage.pretty import fenced, inline, plural, printable
from conformance.triage import facts

MAX_SUMMARY_BYTES = 1_000_000
"""GitHub shows no job summary of more than 1 MiB."""


def write_all(results: Results, folder: Path) -> None:
    files.write(folder / "junit.xml", junit(results))
    files.write(folder / "summary.md", _summary(results))
    files.write(folder / "report.html", _render("report.html", results))


def junit(results: Results) -> str:
    report, findings = results.report, view.views(results)
    suite = ElementTree.Element("testsuite", name=view.PROGRAM, time=f"{report.seconds:.2f}")

    def test(group: str, name: str, tag: str = "", message: str = "", text: str = "") -> None:
        case = ElementTree.SubElement(suite, "testcase", name=printable(name))
        case.set("classname", printable(group))
        if tag:
            ElementTree.SubElement(case, tag, message=printable(message)).text = printable(text)

    for law in report.laws:
        if law.result == "failed":
            own = [
                shown.text
                for shown in findings
                if shown.finding.implementation == law.implementation
                and any(
                    b.startswith(f"{law.id}/") for b in (shown.finding.breach, *shown.finding.also)
                )
            ]
            message = plural(max(law.violations, len(own)), "violation")
            test(law.implementation, law.id, "failure", message, "\n\n".join(own))
        else:
            test(
                law.implementation, law.id, "" if law.result == "passed" else "skipped", law.result
            )
    if report.identical is not None:
        differences = "\n\n".join(shown.text for shown in view.views(results, changes=True))
        tag = "failure" if report.unexplained else ""
        test("diff", "agrees", tag, view.headline(report), differences)
    for entry in report.known:
        if entry.stale:
            test("known failures", entry.name, "failure", "no longer fails")
    for number, problem in enumerate(report.problems, 1):
        test("run", f"problem {number}", "error", problem.message)
    if report.interrupted:
        test("run", "complete", "error", "the run was interrupted")
    if results.exit_status == 3 and not report.problems:
        test("run", "complete", "error", view.why_not_passed(report))
    suite.set("tests", str(len(suite)))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _summary(results: Results) -> str:
    """The findings come worst first, so the last are left out if there is no room for all."""
    most = len(results.report.findings) + len(results.report.changes)
    while len((page := _render("summary.md", results, most)).encode()) > MAX_SUMMARY_BYTES and most:
        most //= 2
    return page


def explanation(account: Account, name: str) -> str:
    return printable(_template("explanation.html").render(account=account, name=name))


def _template(template: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("conformance.reports"),
        autoescape=template.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"inline": inline, "fenced": fenced, "number": "{:,}".format}
    return environment.get_template(template)


def _render(template: str, results: Results, most_findings: int | None = None) -> str:
    report = results.report
    labels, rows = view.law_rows(report)
    findings = view.views(results, changes=True)
    page = _template(template).render(
        report=report,
        held=results.exit_status == 0,
        headline=view.headline(report),
        remarks=[*filter(None, [view.why_not_passed(report)]), *view.remarks(report)],
        findings=findings[:most_findings],
        left_out=len(findings) - len(findings[:most_findings]),
        labels=labels,
        rows=rows,
        laws=LAWS,
        facts=facts.DESCRIPTIONS,
    )
    return printable(page)
