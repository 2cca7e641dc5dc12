import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.reading import make_problem, parse_expression, parse_problem, read_file, read_text
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES

SAMPLE = """\
paper "A paper"
source "Somewhere"

lemma main "The title"  # a comment
  at "Eq. (1)"
  encoding ours
  quote "as they say"
  note "a note that
    runs on"
  given x in [0, 1], n: nat
  let y = outer_map(x)
  assume y >= 0   # why not
  obtain m in real: m > y
  let z = m + only_in_proof
  have z > y
  take w = z
  induct n
  show exists w in real:
    # still the same clause
    w > y
  uses helper
  repairs helper
  witness x = only_in_witness, n = x
  expect ill-defined

def outer_map(t) = inner_map(t, 2)
def inner_map(t, k) = if k = 0 then t else inner_map(t, k - 1)
def only_in_proof = 1
def only_in_witness = 0
def unused = 2
cited helper
"""
GOOD = "\nlemma good\n show 1 < 2\n"


def names(problems):
    return [problem.claim.name for problem in problems]


def read_folder(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.claims").write_text(text, encoding="utf-8")
    return read_file(folder / "main.claims")


def test_every_clause_is_read():
    document = read_text(SAMPLE)
    claim = document.problems[0].claim
    assert (document.paper, document.source, document.errors) == ("A paper", "Somewhere", ())
    assert (claim.kind, claim.title, claim.at, claim.encoding) == ("lemma", "The title", "Eq. (1)", "ours")
    assert (claim.quotes, claim.notes, claim.expect) == (("as they say",), ("a note that runs on",), "ill-defined")
    assert [name.name for name in claim.uses + claim.repairs] == ["helper", "helper"]
    assert [entry.name for entry in claim.witness] == ["x", "n"]
    assert [clause.place.line for clause in claim.clauses] == list(range(10, 19))
    assert list(document.problems[0].definitions) == ["only_in_proof", "only_in_witness", "inner_map", "outer_map"]


def test_the_text_is_the_statement_as_written():
    problem = read_text(SAMPLE).problems[0]
    assert problem.claim.text == (
        'lemma main "The title"\n  given x in [0, 1], n: nat\n  let y = outer_map(x)\n  assume y >= 0\n'
        "  show exists w in real:\n    w > y"
    )
    assert parse_problem(problem.text).claim.clauses == problem.claim.clauses[:3] + problem.claim.clauses[-1:]


@pytest.mark.parametrize("quotes", ['""', "“”"])
def test_a_string_runs_to_its_closing_quote(quotes):
    words = "We “now”\n  show that\n  lemma 3 # of the paper\nassume nothing"
    document = read_text(f'# a 5" disk\nlemma a\n  quote {quotes[0]}{words}{quotes[1]}  # "\n  show 1 < 2\n')
    (problem,) = document.problems
    assert (document.errors, problem.claim.quotes) == ((), (" ".join(words.split()),))
    assert [(show(clause), clause.place.line) for clause in problem.claim.clauses] == [("show 1 < 2", 7)]


def test_a_printed_claim_reads_back():
    problem = read_text(SAMPLE).problems[0]
    assert parse_problem("\n".join([*map(show, problem.definitions.values()), show_claim(problem.claim)])) == problem


def test_make_problem_selects_definitions_and_never_keeps_stale_text():
    document = read_text(SAMPLE)
    problem = document.problems[0]
    assert make_problem(problem.claim, document.definitions) == problem
    changed = replace(document.definitions["outer_map"], body=parse_expression("t + unused"))
    made = make_problem(replace(problem.claim, witness=()), {**document.definitions, "outer_map": changed})
    assert list(made.definitions) == ["only_in_proof", "unused", "outer_map"]
    assert parse_problem(made.text).definitions["outer_map"] == changed
    assert parse_problem(made.text).claim == parse_problem(problem.text).claim


@pytest.mark.parametrize("text", ["def a = 1", "lemma a\nlemma b", "lemma a\nshow x"])
def test_parse_problem_wants_one_good_claim(text):
    with pytest.raises(InputError):
        parse_problem(text)


@pytest.mark.parametrize(
    ("body", "place", "words"),
    [
        ("given delta in real; show detla > 0", (3, 6), "`delta`"),
        ("given f in real -> real; show g(0) = f(0)", (3, 6), "declared names: `f`"),
        ("given a, b in real; show ab > 0", (3, 6), "`a*b`"),
        ("show sum(i for i in 1..3) = i", (2, 29), "not declared"),
        ("assume e > 2; given e in real", (2, 8), "move that `given` up"),
        ("given x in real; let x = 1", (3, 1), "line 2"),
        ("show true; assume false", (3, 1), "move it up"),
        ("obtain m in real: m > 0; show m > 0", (3, 6), "belongs to the proof"),
        ("obtain m in real: m > 0; let k = m; given y in [0, k]", (4, 16), "depends on `m`"),
        ("take e = 1; show exists e in real: true; show e > 2", (4, 6), "belongs to the proof"),
        ("take b = 1; show exists a, b in real: a < b", (2, 1), "next name to take is `a`"),
        ("given a in real; take a = 1; show exists a in real: true", (3, 1), "already declared"),
        ("let n = 1; induct n", (3, 1), "`given`"),
        ("show 1 -> 1 as x -> 0", (2, 16), "`given`"),
        ("given x in real; show forall x in real: x -> 0 as x -> 0", (3, 34), "bound inside"),
        ("given x in real; let a = x; show x -> 0 as x -> a", (4, 21), "depends on `x`"),
        ("given x in real; let a = x; given y in [0, a]; show y -> 0 as x -> 0", (4, 7), "which a limit moves"),
        ("given x in real; witness y = 1", (3, 9), "`given`"),
        ("given x in real; witness x = 1, x = 2", (3, 16), "two values"),
        ("given x in real; witness x = 0,5", (3, 14), "0.5"),
        ("given x, y in real; let a = y; witness x = a, y = 1", (4, 13), "no value yet"),
        ("given log in real; show ln(2) > 0", (3, 6), "hides"),
        ("given x in real; asume x > 0", (3, 1), "`assume`"),
        ("assume 1 < 2; pi > 0", (3, 1), "starts no clause"),
        ("given At in real; show 1 <; At", (3, 9), "starts a new clause"),
        ("expect true", (2, 8), "`proved`"),
        ("expect open; expect proved", (3, 1), "second"),
        ('note "open', (2, 6), "never closed"),
        ('note "open; show true; note "closed"', (2, 6), "never closed"),
        ("given e in real; show 2e-1 > 0", (3, 6), "`2*e-1` or `2*10^(-1)`"),
        ("show forall e1 in real: 3e1 > 0", (2, 25), "`3*e1` or `3*10^(1)`"),
        ("assume e > 0; show 1/e < 1", (2, 10), "`given e in real`"),
        ("given x in real; assume x > 0 and 0 < pi < x", (3, 14), "`given pi in real`"),
        ("show e in (0, 1) implies e^2 < e", (2, 8), "Euler"),
        ("uses god", (2, 6), "`good`"),
        ("repairs nothing", (2, 9), "no claim"),
        ("uses bad", (2, 6), "bad -> bad"),
        ("show true; def a = 1; show false", (4, 1), "belongs to no claim"),
        ("show f(1) > 0; def f(x) = g(x); def g(x) = f(x)", (3, 5), "f -> g -> f"),
        ("show f(1) > 0; def f(x) = g(x); def g(x) = y", (4, 12), "not declared"),
        ("show e > 2; def e = (1", (3, 9), "never closed"),
        ("show a > 0; def a = 1; def a = 2", (4, 5), "line 3"),
        ("show a > 0; def a = a + 1", (3, 5), "by itself"),
    ],
)
def test_an_error_costs_only_its_claim(body, place, words):
    document = read_text("lemma bad\n" + body.replace("; ", "\n") + GOOD)
    error = document.errors[0]
    assert (error.place.line, error.place.column) == place
    assert error.hint and words in str(error)
    assert (names(document.problems), document.unreadable) == (["good"], ("bad",))


@pytest.mark.parametrize(
    "body",
    [
        "given e, gamma, step, In in real; show e * gamma * step > In",
        "given a in real; show a > 0; def a = 1",
        "obtain N in nat: N > 0; take N = N; have N > 0; show exists N in nat: N > 0",
        "let d = 1; take d = d; show exists d in real: d > 0; show d > 0",
        "take a = 1; take a = 2; show exists a in real: a > 0; show exists a in real: a > 1",
        "given x in real; show sum(k for k in 1..floor(x)) = O(x^2) as x -> inf",
        "given x, y in real; let a = x + 1; witness x = 1, y = a",
        "given e in real; assume e > 1e-3; show 2e - 1 > 0",
        "given x in real; assume e < x < pi; show e > 2 and forall e in real: e > 0 implies e^3 > 0",
        "given steps in nat; show 1 +; steps in; nat",
    ],
)
def test_what_is_allowed(body):
    problem = parse_problem("lemma fine\n" + body.replace("; ", "\n"))
    assert parse_problem(problem.text).claim.text == problem.claim.text


@pytest.mark.parametrize(
    ("prefix", "function"), [("lemma a", "log"), ("def ln(x) = x\nlemma a", "ln"), ("lemma a\nlet ln = exp", "ln")]
)
def test_ln_is_log_unless_declared(prefix, function):
    assert show(parse_problem(f"{prefix}\nshow ln(2) > 0").claim.clauses[-1]) == f"show {function}(2) > 0"


def test_a_claim_may_be_called_ln():
    assert read_text("lemma ln\nlemma a\nshow ln(2) > 0\nuses ln").problems[1].claim.uses[0].name == "ln"


def test_a_misspelled_first_line_spares_the_claim_above():
    document = read_text(GOOD + 'lema bad "Title"\n show false')
    assert (names(document.problems), document.unreadable) == (["good"], ("bad",))
    assert "`lemma`" in document.errors[0].hint


def test_of_two_claims_with_one_name_the_first_is_kept():
    document = read_text(GOOD + GOOD)
    assert [problem.claim.place.line for problem in document.problems] == [2]
    assert "line 2" in document.errors[0].message


def test_a_cycle_of_uses_costs_only_the_claims_on_it():
    ring = "".join(f"lemma c{k}\nuses c{(k + 1) % 1500}\n" for k in range(1500))
    document = read_text(ring + "lemma user\nuses c0")
    assert (names(document.problems), len(document.unreadable), len(document.errors)) == (["user"], 1500, 1)


def test_a_file_included_by_two_routes_is_read_once(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "side.claims").write_text('include "../base.claims"')
    main = 'include "sub/side.claims"\ninclude "base.claims"\nlemma top\nshow c > 0\nuses good'
    document = read_folder(tmp_path, base="def c = 1" + GOOD, main=main)
    assert (document.errors, names(document.problems), names(document.included)) == ((), ["top"], ["good"])
    assert document.problems[0].definitions["c"].place.file in document.sources


@pytest.mark.parametrize(
    ("main", "other", "words"),
    [
        ('include "other.claims"', 'include "main.claims"', "main.claims -> other.claims -> main.claims"),
        ('include "missing.claims"', "", "no file"),
        ('include "other.txt"', "", "ends in `.claims`"),
        ('include "/other.claims"', "", "relative"),
        ('include "other.claims"\ndef c = 1', "def c = 2", "already a definition"),
        ('include "other.claims"\nlemma a', "lemma a", "already a claim"),
        ('include "other.claims"\ndef e = 1\nlemma a\nshow c > e', "def c = e", "hides the built-in `e`"),
        ('include "other.claims"\ndef mine = 1', "def c = mine", "not declared"),
    ],
)
def test_bad_includes(tmp_path, main, other, words):
    document = read_folder(tmp_path, main=main + GOOD, other=other)
    assert [words in error.message for error in document.errors] == [True]
    assert names(document.problems) == ["good"]


def test_text_cannot_include():
    assert "needs a file" in read_text('include "a.claims"').errors[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\u2028"])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    typed = re.sub('"([^"]*)"', r"“\1”", SAMPLE).replace("  ", "\u00a0\t").replace("given", "GIVEN")
    (tmp_path / "a.claims").write_bytes(typed.replace("\n", line_end).encode(encoding))
    assert read_file(tmp_path / "a.claims").problems == read_text(SAMPLE).problems


@pytest.mark.parametrize(
    ("data", "place", "words"),
    [
        (b"lemma a\r\nshow 2 \xd7 2", (2, 8), "UTF-8"),
        (b"lemma a\n\0", (2, 1), "zero byte"),
        (b" " * (MAX_FILE_BYTES + 1), (1, 1), "10 MB"),
        (None, (1, 1), "cannot read"),
    ],
    ids=["windows-1252", "binary", "large", "missing"],
)
def test_unreadable_files(tmp_path, data, place, words):
    if data:
        (tmp_path / "a.claims").write_bytes(data)
    (error,) = read_file(tmp_path / "a.claims").errors
    assert (error.place.line, error.place.column) == place
    assert words in error.message


PIECES = [*"()[]{}|‖,:^/-+×²⁺\"“#\n'", "..", "->", "=>", " as ", " in ", " is ", " if ", "\nlet ", "\ndef ", "1,5"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.lists(st.sampled_from(PIECES) | st.characters(), max_size=4))
def test_a_damaged_file_gives_errors_with_places_and_no_exception(start, length, pieces):
    document = read_text(SAMPLE[:start] + "".join(pieces) + SAMPLE[start + length :])
    for error in document.errors if document.sources else ():
        assert error.hint
        assert 1 <= error.place.column <= len(document.sources["<text>"].split("\n")[error.place.line - 1]) + 1
    for problem in document.problems:
        assert parse_problem(problem.text).claim.text == problem.claim.text


REFERENCE = (Path(__file__).parents[2] / "docs" / "reference" / "language.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", re.findall("```claims\n(.*?)```", REFERENCE, re.DOTALL), ids=lambda text: text[:20])
def test_the_examples_of_the_reference_are_read(example):
    document = read_text(example)
    assert document.problems and not document.errors


def test_the_reference_names_every_built_in():
    subjects = (Path(__file__).parents[2] / "docs" / "reference").glob("*.md")
    text = "".join(path.read_text(encoding="utf-8") for path in subjects)
    words = set(re.findall(r"\w+", " ".join(re.findall("`([^`\n]+)`", text))))
    assert not (builtins.NAMES | builtins.PROPERTIES | builtins.DOMAINS) - words


def test_the_spellings_in_the_reference_mean_what_it_says():
    table = REFERENCE.split("| Typed | Plain |")[1].split("\n\n")[0]
    pairs = re.findall(r"^\| `(.*?)` \| `(.*?)` \|$", table, re.MULTILINE)
    assert len(pairs) > 5
    for typed, plain in pairs:
        assert parse_expression(typed) == parse_expression(plain)
