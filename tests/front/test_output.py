import io
import json
from dataclasses import replace

import pytest

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.formats.files import FileNames, write_atomically
from lemmacheck.reports import json_output, terminal
from lemmacheck.reports.findings import ClaimFinding, DocumentFindings, ErrorFinding, Findings, Replay
from lemmacheck.reports.outcome import Evaluation, Outcome, Reading
from lemmacheck.reports.screen import Screen


def printed(show, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    show(Screen(stream))
    stream.seek(0)
    return stream.read()


def on_screen(findings, encoding="utf-8", verbose=False):
    return printed(lambda screen: terminal.print_findings(findings, screen, screen, verbose), encoding)


def one_claim(outcome, title=""):
    problem = parse_problem("lemma a\n given x in real\n show x > 0")
    problem = replace(problem, claim=replace(problem.claim, title=title))
    return Findings((DocumentFindings("a.claims", claims=(ClaimFinding(problem, outcome),)),))


def one_error(line, column, width=1):
    error = InputError(Place("a.claims", 7, column, width), "it is wrong", "mend it")
    return Findings((DocumentFindings("a.claims", errors=(ErrorFinding(error, line),)),))


PAPER = """
    paper "On things"
    lemma fine "It holds"
      show 1 = 1
    step wrong
      at "Eq. (2)"
      encoding reconstructed
      given x in real
      show 3 * x > 2
    lemma mended
      have 1 = 0
      have 4 = 0
      show 1 = 1
      repairs wrong
    theorem main
      uses fine, wrong
    lemma hard
      show 6 = 6
      expect proved
"""


def test_the_whole_screen(scripted):
    assert on_screen(replace(scripted(PAPER), seconds=0)).splitlines() == [
        "On things",
        "a.claims",
        "",
        "✗ refuted  wrong",
        "    a.claims:4 · Eq. (2) · a reconstruction, not the paper's words",
        "    witness   x = 1/2",
        "    show      3 * x > 2  [fails]",
        "                3 * x > 2 = 1/3",
        "    affects   main",
        "    repair    mended (proved)",
        "",
        "✓ proved   mended",
        "    a.claims:9",
        "    line 11   ✗ ill-defined  have 4 = 0",
        "    meaning   the statement is true, but the proof as given is broken",
        "",
        "? open     hard",
        "    a.claims:16",
        "    expected  proved, but the verdict is open",
        "    reason    nothing worked",
        "    learned   no counterexample in 10 points",
        "",
        *SUMMARY,
    ]


SUMMARY = [
    "5 claims in 0.0 s: 2 proved, 1 refuted, 1 not established, 1 open",
    "Failed: wrong",
    "Not established: main",
    "With gaps in the proof given: mended",
    "Open: hard",
    "Not as expected: hard",
]


def test_verbose_gives_the_rest_and_quiet_the_summary(scripted):
    findings = replace(scripted(PAPER), seconds=0)
    whole = on_screen(findings, verbose=True)
    for line in ("fine  It holds", "line 10   ✓ proved", "! not established  main", "gaps      wrong is refuted"):
        assert line in whole
    assert printed(lambda screen: terminal.print_findings(findings, screen, screen, quiet=True)).splitlines() == SUMMARY


def test_a_failure_is_shown_once_however_many_claims_rest_on_it(scripted):
    chain = "".join(f"lemma c{k + 1}\n uses c{k}\n" for k in range(200))
    lines = on_screen(scripted(f"step c0\n given x in real\n show 3 * x > 2\n{chain}")).splitlines()
    assert len(lines) < 15
    assert lines[-1].endswith("c11, c12 and 188 more")


def test_the_reasons_for_a_failure_are_shown():
    k, clause = parse_expression("k"), parse_expression("forall k in nat: k < 2")
    reasons = {"at": (Reading(k, "2"),), "because": (parse_expression("2 >= 2"),)}
    text = on_screen(one_claim(Outcome("refuted", evaluations=(Evaluation("show", clause, False, **reasons),))))
    assert "[fails]\n                at k = 2\n                since 2 >= 2\n" in text


def test_json_keeps_the_contract(scripted):
    record = json.loads(json_output.render(scripted(PAPER + "    lemma typo\n      show y > 0")))
    assert (record["format"], record["exit_status"]) == (1, 2)
    (error,) = record["errors"]
    assert [error[key] for key in ("file", "line", "column", "message")] == ["a.claims", 20, 8, "`y` is not declared"]
    _, wrong, mended, main, _ = record["claims"]
    contract = {"file": "a.claims", "name": "wrong", "verdict": "refuted", "assurance": "certified"}
    assert wrong.items() >= {**contract, "witness": {"x": "1/2"}, "gaps": [], "assumes": [], "axioms": []}.items()
    assert isinstance(wrong["seconds"], float)
    assert (mended["gaps"], [step["verdict"] for step in mended["steps"]]) == (["mended:11"], ["proved", "ill-defined"])
    assert (main["verdict"], main["not_established"], main["gaps"]) == ("open", True, ["wrong"])


def test_a_term_without_a_value_is_named():
    log, operand = parse_expression("log(x - pi)"), parse_expression("x - pi")
    evaluation = Evaluation("show", log, None, (Reading(operand, "-3.14", exact=False),), culprit=log)
    text = on_screen(one_claim(Outcome("ill-defined", witness={"x": "0"}, evaluations=(evaluation,))))
    assert "[no value]\n                log(x - pi) has no value\n                x - pi ≈ -3.14\n" in text


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        (Outcome("proved", "solver"), "Trusts z3: a"),
        (Outcome("proved", assumptions_met=False), "no input that meets the assumptions was found"),
        (Outcome("proved", witness_failure="the conclusion holds"), "no counterexample: the conclusion holds"),
        (Outcome("conditional", assumes=("b", "c")), "b, c (still open)"),
        (Outcome("vacuous"), "no input meets the assumptions"),
    ],
)
def test_reservations_are_never_hidden(outcome, words):
    assert words in on_screen(one_claim(outcome))


def test_proofs_and_axioms_are_shown_on_request():
    findings = one_claim(Outcome("proved", explanation=("a sum of squares",), axioms=("exp_positive",)))
    assert "squares" not in on_screen(findings)
    assert "proof     a sum of squares\n    axioms    exp_positive" in on_screen(findings, verbose=True)


def test_text_stays_text():
    text = on_screen(one_claim(Outcome("refuted"), "[red]x[/] :smile: \x1b[2J\x9b\u202e\udcff\r"))
    assert r"[red]x[/] :smile: \x1b[2J\x9b\u202e\udcff\r" in text


def test_an_ascii_terminal_gets_ascii():
    assert r"x refuted  a  \u03b4" in on_screen(one_claim(Outcome("refuted"), "δ"), "ascii")


@pytest.mark.parametrize(
    ("line", "encoding", "shown", "caret"),
    [
        ("\tδ + bad", "utf-8", " δ + bad", "     ^^^"),
        ("\tδ + bad", "ascii", r" \u03b4 + bad", "          ^^^"),
        ("字 + bad", "utf-8", "字 + bad", "     ^^^"),
        ("x" * 999 + "bad" + "y" * 999, "utf-8", f"...{'x' * 70}bad{'y' * 70}...", " " * 73 + "^^^"),
    ],
    ids=["tab", "ascii", "wide", "long"],
)
def test_the_caret_stands_under_the_error(line, encoding, shown, caret):
    column = line.index("bad") + 1
    assert on_screen(one_error(line, column, 3), encoding).splitlines()[:4] == [
        f"a.claims:7:{column}: error: it is wrong",
        f"  7 | {shown}",
        f"    | {caret}",
        "    help: mend it",
    ]


def test_replays_say_what_they_rest_on():
    replays = [Replay("a.json", "", "a", "conditional", "solver", (), ("b",)), Replay("c.json", "a step is wrong")]
    text = printed(lambda screen: terminal.print_replays(replays, screen))
    for words in ("assumes   b", "z3 was asked again", "rejected", "a step is wrong", "1 of 2 certificates verified"):
        assert words in text


def test_file_names_are_safe_and_distinct():
    names = FileNames()
    wishes = ["a.x", "a.X", "a.δ", "a.ε", "../up", "CON.x", "y" * 300]
    assert [names.new(wish, ".json")[:-5] for wish in wishes] == [
        *("a.x", "a.X-2", "a._", "a._-2", "_up", "_CON.x"),
        "y" * 100,
    ]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_atomically(tmp_path / "new" / "a.md", b"old")
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "new" / "a.md", "not bytes")
    assert [(path.name, path.read_bytes()) for path in (tmp_path / "new").iterdir()] == [("a.md", b"old")]
