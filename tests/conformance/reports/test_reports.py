from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

import refmodel
from conformance.reports import terminal, view
from conformance.reports.results import FINDINGS, Results
from conformance.reports.schema import Finding, Problem, Subject
from harness_kit import CAPTURING, LOWERED, VALID, cli, read_report

HOSTILE = "<script>alert(1)</script> [bold]x[/] | ``` \x1b[2J\x00 é"


def shard(*facts, case=CAPTURING, ops=9, implementation="it 1", **fields):
    """One run, with a finding that has these facts, if any."""
    results = Results()
    results.report.cases = 10
    results.report.implementations = [Subject("cmd:it 'now'", "it", "1")]
    law = results.law("verify.isolation", implementation)
    law.checked, law.exercised, law.violations = 10, 4, bool(facts) + 0
    if facts:
        path = results.keep(case, FINDINGS, law.id)
        results.report.findings.append(
            Finding(
                law=law.id,
                case=path,
                ops=ops,
                implementation=implementation,
                facts=list(facts),
                **fields,
            )
        )
    return results


def merged(*shards):
    results = Results()
    for each in shards:
        results.merge(each)
    return results


def report(*shards):
    for number, each in enumerate(shards):
        each.save(Path(str(number)))
    return cli("report", *range(len(shards)))


def written(name):
    return Path("conformance-report", name).read_text()


def test_findings_of_one_cause_are_one_with_the_smallest_case():
    results = merged(shard("a", "b", "c"), shard("a", "b", case=VALID, ops=2), shard("a", "b"))
    [finding] = results.report.findings
    assert (finding.count, finding.ops, finding.facts) == (3, 2, ["a", "b"])
    assert list(results.cases.values()) == [VALID]


def test_a_frequent_bug_does_not_hide_a_rare_one():
    frequent = [shard("a", "b", "c") for _ in range(50)]
    rare = [shard("a", "x", "y", case=VALID), shard("a", "b", "c", symptom="other")]
    assert [each.count for each in merged(*frequent, *rare).report.findings] == [50, 1, 1]


def test_an_unreduced_finding_is_held_until_it_is_withdrawn():
    results = merged(shard("a", reduced=False))
    assert "not reduced" in view.title(results.report.findings[0])
    results.merge(Results(withdrawn=list(results.cases)))
    assert (results.report.findings, results.cases) == ([], {})


def test_shards_are_merged_into_every_form():
    result = report(shard(), shard("a"), shard(implementation="other 2"))
    assert result.exit_code == 1
    merged_report = read_report("conformance-report")
    assert merged_report["cases"] == 30
    assert [(law["checked"], law["result"]) for law in merged_report["laws"]] == [
        (20, "failed"),
        (10, "passed"),
    ]
    assert Path("conformance-report", merged_report["findings"][0]["case"]).exists()
    [suite] = ElementTree.fromstring(written("junit.xml"))
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "| verify.isolation | **failed** (8 of 20) | passed (4 of 10) |" in written("summary.md")
    assert "--impl &#39;cmd:it &#39;" in written("report.html")


def test_a_green_report_and_a_folder_named_twice():
    assert report(shard()).exit_code == 0
    assert "10 cases" in cli("report", "0", "./0").output
    assert "all held" in written("report.html")


@pytest.mark.parametrize(("status", "problems"), [(130, []), (3, [Problem("it broke")])])
def test_an_unfinished_shard_is_not_green(status, problems):
    unfinished = shard()
    unfinished.report.interrupted, unfinished.report.problems = True, problems
    assert report(shard(), unfinished).exit_code == status
    [suite] = ElementTree.fromstring(written("junit.xml"))
    assert suite.get("errors") == str(1 + len(problems))


def test_a_comparison_as_junit():
    results = shard("a", against="other")
    results.report.laws = []
    results.report.identical, results.report.unexplained = 9, 1
    report(results)
    assert "9 identical, 0 explained, 1 unexplained" in written("junit.xml")


def test_regressions_come_first_in_every_form_with_their_cause_and_link(capsys):
    results = merged(shard("a", against="J", change="other", symptom="ir"))
    [other], bug = results.report.findings, "dropped-value-looks-unreplaced"
    regression = replace(other, change="regression", bug=bug, model="The model succeeds.")
    results.report.changes = [replace(other, change="fix", symptom="flags"), regression]
    results.report.laws, results.report.identical, results.report.unexplained = [], 9, 1
    terminal.show(results, Path(), "program")
    report(results)
    pages = [written(name) for name in ("report.html", "summary.md", "junit.xml")]
    for text in (capsys.readouterr().out, *pages):
        places = [text.index(word) for word in ("Regression", "Fix", "Other change")]
        assert places == sorted(places)
        assert "replaced with no values" in text and "llvm-project/pull/209982" in text
    assert '<a href="https://github.com/llvm/llvm-project/pull/209982"' in pages[0]
    assert all("The model succeeds." in page for page in pages)


def test_the_summary_leaves_out_findings_to_stay_within_githubs_limit(monkeypatch):
    shards = [shard("a", symptom=str(number)) for number in range(8)]
    report(*shards)
    limit = len(written("summary.md")) // 2
    monkeypatch.setattr("conformance.reports.documents.MAX_SUMMARY_BYTES", limit)
    report(*shards)
    assert len(written("summary.md")) <= limit
    assert "6 more are in report.html" in written("summary.md")


@pytest.mark.parametrize(("law", "is_ours"), [("greedy.confluent", True), ("greedy.scope", False)])
def test_a_finding_says_when_it_rests_on_our_judgement(law, is_ours, capsys):
    results = shard("a")
    results.report.findings[0].law = law
    terminal.show(results, Path(), "program")
    report(results)
    for text in (capsys.readouterr().out, *map(written, ("report.html", "summary.md"))):
        assert ("own judgement" in text) == is_ours


def test_an_adapters_text_stays_text(capsys):
    results = merged(shard("a", message=HOSTILE, implementation=HOSTILE, ir=HOSTILE))
    results.add_problem(Problem(HOSTILE))
    terminal.show(results, Path(), "program")
    shown = capsys.readouterr().out
    assert "[bold]x[/]" in shown
    report(results)
    tags = []
    page = HTMLParser()
    page.handle_starttag = lambda tag, _: tags.append(tag)
    page.feed(written("report.html"))
    assert "pre" in tags and not {"script", "link", "img"} & set(tags)
    assert ElementTree.fromstring(written("junit.xml")).find(".//failure") is not None
    assert "\\<script\\>" in written("summary.md")
    assert "````\n" in written("summary.md")
    for text in (shown, *map(written, ("report.html", "junit.xml", "summary.md"))):
        assert "\x1b" not in text and "\x00" not in text and "é" in text


LOWERED_IR = refmodel.run(LOWERED).ir


@pytest.mark.parametrize(
    ("fields", "titles"),
    [
        ({"ir": LOWERED_IR, "expected_ir": LOWERED_IR}, ["IR before and after"]),
        (
            {"ir": LOWERED.ir, "expected_ir": LOWERED_IR},
            ["Compared with the model"],
        ),
        ({"expected_ir": LOWERED_IR}, ["What the model does"]),
        ({"expected_ir": LOWERED.ir}, []),
        ({"ir": LOWERED_IR, "against": "J"}, ["IR before and after"]),
    ],
)
def test_a_finding_shows_the_diffs_that_there_are(fields, titles):
    finding = replace(shard("a").report.findings[0], **fields)
    assert [listing.title for listing in view.listings(finding, LOWERED)] == ["Case", *titles]


@pytest.mark.parametrize("on_terminal", [False, True])
def test_progress(on_terminal, monkeypatch, capsys):
    monkeypatch.setattr(terminal, "LOG_SECONDS", -1)
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(on_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    results = merged(shard("a"))
    results.report.seconds = 2
    with terminal.progress("fuzz") as watch:
        watch(results, 0.5)
        watch(results, 0.5)
    shown = capsys.readouterr().err
    assert "10 cases, 5/s, 1/1 laws exercised, 1 finding" in shown
    assert shown.count("found after 2 s") == 1
    assert ("\x1b[" in shown) == on_terminal
