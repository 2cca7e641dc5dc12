"""Reading and writing SMT-LIB, with z3 and cvc5 as the judges of what a script means."""

import random

import cvc5
import pytest
import z3
from click.testing import CliRunner

from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.smtlib import read_smt2
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.cli.grammar import main
from lemmacheck.formats.to_smtlib import script

DECLARATIONS = "".join(
    f"(declare-const {name} {sort})"
    for names, sort in [("xy", "Real"), ("nm", "Int"), ("pq", "Bool")]
    for name in names
)


def ask_z3(text):
    solver = z3.Solver()
    solver.set(rlimit=2_000_000)
    solver.from_string(text)
    return str(solver.check())


def ask_cvc5(text):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("rlimit-per", "20000")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "test")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    assert "error" not in said
    return said.split()[0]


@pytest.fixture
def read(tmp_path):
    def read(text, name="a-test.smt2"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_smt2(tmp_path / name)

    return read


def meaning(document):
    assert not document.errors
    (problem,) = document.problems
    return ask_z3(script(parse_problem(problem.text)))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(assert (= (/ x 0) 7))", "sat"),
        ("(assert (distinct (/ 1 0) (/ 2 0)))", "sat"),
        ("(assert (and (= x 1) (= y 0) (distinct (/ x y) (/ 1 0.0))))", "unsat"),
        ("(assert (and (= (div n 0) 3) (= (mod n 0) (- 5)) (= (/ n 0) 0.5)))", "sat"),
        ("(assert (and (= n m) (distinct (mod n 0) (mod m (- n m)))))", "unsat"),
        ("(assert (not (and (= (div (- 7) 2) (- 4)) (= (div 7 (- 2)) (- 3)) (= (mod (- 7) (- 2)) 1))))", "unsat"),
        ("(assert (not (= (to_int (- 1.5)) (- 2))))", "unsat"),
        ("(assert (and (is_int x) (< 0 x 1)))", "unsat"),
        ("(assert (and ((_ divisible 3) n) (< 0 n 3)))", "unsat"),
        ("(assert (distinct (/ 8 2 2) (- 5 2 1) 2.5))", "unsat"),
        ("(assert (not (=> false true false)))", "unsat"),
        ("(assert (xor true true true))", "sat"),
        ("(assert (= false false true))", "unsat"),
        ("(assert (distinct p q true))", "unsat"),
        ("(assert (let ((x y) (y x)) (and (< x y) (let ((x y)) (< x y)))))", "unsat"),
        ("(assert (let ((a (to_real (+ n 1))) (b (+ n 1))) (= (mod b 2) a)))", "sat"),
        ("(assert (< x y))(assert (let ((x y) (y x)) (< y x)))", "sat"),
        ("(define-fun f ((y Real)) Real (+ x y))(assert (= x 1))(assert (let ((x 5)) (= (f x) 6)))", "sat"),
        ("(assert (! (> x 0) :named big))(assert (not big))", "unsat"),
        ("(declare-const |a b| Real)(declare-const a_b Real)(assert (< |a b| a_b))", "sat"),
        ("(declare-const |1| Real)(assert (< |1| 1))", "sat"),
        ("(assert (< |x| x))", "unsat"),
        ("(declare-const show Real)(declare-const pi Real)(declare-const If Int)(assert (< pi show If 0))", "sat"),
        ("(declare-const |\nshow true #| Real)(assert (< |\nshow true #| 0))", "sat"),
        ('; \u2028 \f (assert false)\n(set-info :a ")"" (assert false)")(check-sat)(exit)(assert false)', "sat"),
    ],
)
def test_a_script_means_what_smtlib_says(read, text, answer):
    assert meaning(read(DECLARATIONS + text)) == answer


def random_term(draw, sort, depth):
    if depth == 0:
        return draw.choice({"R": ["x", "y", "0.0", "1.5"], "I": ["n", "m", "0", "2", "(- 3)"], "B": ["p", "q"]}[sort])
    forms = {
        "R": ["+ RR", "- RRR", "- R", "* RR", "/ RR", "ite BRR", "to_real I"],
        "I": ["+ II", "div II", "mod II", "abs I", "to_int R", "ite BII"],
        "B": ["< RRR", ">= II", "= RR", "= II", "distinct III", "xor BB", "=> BBB", "= BBB", "not B", "is_int R"],
    }
    operator, sorts = draw.choice(forms[sort]).split()
    return f"({operator} {' '.join(random_term(draw, s, draw.randrange(depth)) for s in sorts)})"


def test_random_scripts_mean_the_same_to_z3_before_and_after(read):
    draw, answers = random.Random(0), []
    for _ in range(60):
        point = zip("xynm", draw.choices(["0", "1", "(- 2)"], k=4), strict=True)
        text = DECLARATIONS + "".join(f"(assert (= {name} {value}))" for name, value in point)
        text += "".join(f"(assert {random_term(draw, 'B', 3)})" for _ in range(2))
        answers.append((ask_z3(text), meaning(read(text))))
    assert {pair for pair in answers if "unknown" not in pair} == {("sat", "sat"), ("unsat", "unsat")}


def test_sharing_and_depth_cost_nothing(read):
    lets = "(let ((x (+ x x))) " * 200 + "(> x 0)" + ")" * 200
    deep = "(not " * 3000 + "p" + ")" * 3000
    (problem,) = read(f"{DECLARATIONS}(assert {lets})(assert {deep})").problems
    assert len(problem.text) < 40_000
    assert list(lower(problem).givens) == list("xynmpq")


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("(set-logic QF_BV)", 12, "`QF_BV`"),
        ("(declare-const b (_ BitVec 8))", 18, "`BitVec`"),
        ("(declare-fun f (Real) Real)", 14, "uninterpreted function `f`"),
        ("(assert (forall ((z Real)) true))", 10, "`forall`"),
        ("(assert (> (^ x 2) 0))", 13, "`^`"),
        ("(push 1)", 2, "`push`"),
        ("(check-sat)(assert p)", 13, "after `check-sat`"),
        ("(assert (> z 0))", 12, "`z` is not a declared"),
        ("(assert (= (mod x 2) 0))", 17, "sort Real, where Int"),
        ("(assert x)", 9, "where Bool"),
        ("(assert (not p q))", 10, "takes 1 operand"),
        ("(declare-const x Int)", 16, "already"),
        ("(assert (let ((a 1) (a 2)) p))", 22, "twice"),
        ("(define-fun f ((a Real)) Bool (f a))(assert (f 1))", 32, "`f`"),
        ("(assert p", 1, "never closed"),
        ("(assert |p)", 9, "never closed"),
        (")", 1, "closes nothing"),
        ("(assert ())", 9, "empty"),
        ("assert", 1, "a command"),
    ],
)
def test_the_rest_is_refused_by_name_and_place(read, text, column, words):
    document = read(f"{DECLARATIONS}\n{text}")
    (error,) = document.errors
    assert (document.problems, error.place.line, error.place.column) == ((), 2, column)
    assert words in error.message
    assert error.hint


@pytest.mark.parametrize("content", [b"", b"\xff\xfe(\0", b"\x89PNG\r\n"])
def test_other_files_are_errors(read, content):
    assert read(content).errors


def test_the_claim_is_named_after_the_file(read):
    claim = read("(assert true)", "3-sat.b.smt2").problems[0].claim
    assert (claim.name, claim.title) == ("v_3_sat_b", "3-sat.b")


@pytest.mark.parametrize(
    ("clauses", "answer", "exact"),
    [
        ("given x in (0, 1)\nshow 1 / x > 1", "unsat", True),
        ("given x in real\nshow x / x = 1", "sat", True),
        ("given x in [4, 9]\nshow sqrt(x) >= 2", "unsat", True),
        ("given x in real\nshow sqrt(x) >= 0", "sat", True),
        ("given n in int\nshow n <= 0 or n >= 1", "unsat", True),
        ("given n in int\ngiven abs, ξ' in real\nshow max(n, abs, -1/2) >= min(|ξ'|, floor(abs))", "unsat", True),
        ("given x in real\nshow exists y in real: y > x", "unsat", True),
        ("given f in real -> real\nassume forall t in real: f(t) > 0\nshow f(1) > -1", "unsat", True),
        ("given x in real\nshow exp(x) + pi > 0", "unsat", False),
        ("given n in size\ngiven v in real^n\nshow sum(v[i]^2 for i in 1..n) >= 0", "unsat", False),
        ("given x in real\nshow sin(x) <= 1", "sat", False),
    ],
)
def test_both_solvers_accept_an_export(clauses, answer, exact):
    text = script(parse_problem(f"lemma a\n{clauses}\n"))
    assert (ask_z3(text), ask_cvc5(text)) == (answer, answer)
    assert ("uninterpreted" not in text) == exact


def test_export_writes_what_it_can_and_reports_the_rest(tmp_path):
    source = tmp_path / "a.claims"
    source.write_text("lemma good\ngiven x in real\nshow x^2 >= 0\nlemma bad\nshow y > 0\nlemma prose\n")
    result = CliRunner().invoke(main, ["export", str(source), "-o", str(tmp_path / "out")])
    assert (result.exit_code, "a.claims:5:6" in result.stderr.replace("\n", "")) == (2, True)
    (written,) = (tmp_path / "out").iterdir()
    assert (written.name, meaning(read_smt2(written))) == ("a.good.smt2", "unsat")
    unsealed = written.read_text().rpartition("; lemmacheck-seal")[0]
    assert CliRunner().invoke(main, ["export", str(source), "-k", "good"]).stdout == unsealed
